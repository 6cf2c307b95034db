import fs from "node:fs";
import { expect, test } from "vitest";
import type { Stats } from "../src/formats/schemas/stats.ts";
import { readSeries } from "../src/ledger/read-series.ts";
import { gateOf, runRoundIn } from "./helpers/engine.ts";
import { frozenPath, importFrozenRepository, type Release, readFrozen } from "./helpers/frozen.ts";
import { makeMachine } from "./helpers/machine.ts";
import { Project, SERIES } from "./helpers/project.ts";
import { fixturePath } from "./helpers/reviewers.ts";

const ONE_MORE_ROUND = [
  "extend",
  SERIES,
  "--stage",
  "code",
  "--by",
  "1",
  "--cause",
  "churn",
  "--user-quote",
  "and one more",
];

/** The repository and the records of a frozen folder. */
function restoreRecords(release: Release, folder: string): Project {
  const project = new Project(makeMachine(), "repo");
  const records = fs
    .readdirSync(frozenPath(release, `${folder}/feature`), { recursive: true, encoding: "utf8" })
    .filter((file) => file.includes("."))
    .map((file) => [`${SERIES}/${file}`, readFrozen(project, release, `${folder}/feature/${file}`)]);
  importFrozenRepository(project, release, folder);
  project.git("switch", "--quiet", "feature");
  project.write({ "docs/reviews/.gitignore": "*\n", ...Object.fromEntries(records) });
  return project;
}

/** The project as that release left it, and the gate that it wrote, without what every new gate file changes. */
function restoreSeries(release: Release) {
  const project = restoreRecords(release, "series");
  const read = (file: string) => readFrozen(project, release, `series/${file}`);
  project.configure(read("user.toml"));
  project.write({ "../home/reviewer.mjs": fs.readFileSync(fixturePath("reviewer.mjs")) });
  const { spar_version, written_at, previous_gate_digest, ...frozenGate } = JSON.parse(read("feature/gate.json"));
  return { project, frozenGate };
}

test("a series, a gate and the configuration of 0.1 open whole, and can be continued", async () => {
  const { project, frozenGate } = restoreSeries("v0.1");
  expect(await project.gate()).toMatchObject({ ...frozenGate, state: "complete", fixes: { proved: 1 } });
  expect((await project.status()).caps).toContainEqual({ stage: "code", counted: 2, allowed: 2 });

  await project.ok(...ONE_MORE_ROUND);
  project.commit({ "more.js": "// BUG: a new one\n" });
  expect((await runRoundIn(project)).round).toMatchObject({
    stage: "fixes",
    sequence: 4,
    decisions: [{ user_quote: "integers only" }],
  });
  expect((await gateOf(project)).open_findings).toEqual([{ round: "04-fixes", id: "a-F1", class: "defect" }]);
});

// The branch was rebased twice, and the repository has none of the heads that the rounds reviewed.
test("a series, a gate and the configuration of 0.2 open whole, and can be continued", async () => {
  const { project, frozenGate } = restoreSeries("v0.2");
  // The notes are text for people, which may change.
  const { notes, ...facts } = frozenGate;
  expect(await project.gate()).toMatchObject({
    ...facts,
    state: "complete",
    fixes: { proved: 1, attested: 0, rechecked: 1 },
  });
  expect((await project.status()).caps).toContainEqual({ stage: "code", counted: 3, allowed: 3 });
  const { rounds, damage } = readSeries(project.path(SERIES));
  expect(damage).toEqual([]);
  for (const { name, round, findings } of rounds) {
    expect(round).toMatchObject(project.round(name));
    expect(findings).toMatchObject(JSON.parse(project.read(`${SERIES}/${name}/findings.json`)));
  }
  expect(rounds.map(({ round }) => round)).toMatchObject([
    { rules: [{ name: "AGENTS.md", source: "found" }, {}], reviewers: { a: { parts: [{ part: 1 }, { part: 2 }] } } },
    { reviewers: { b: { rechecks: expect.arrayContaining([expect.objectContaining({ verdict: "fixed" })]) } } },
    { carried_from: { files: expect.arrayContaining(["lib/add.sh"]) } },
  ]);

  await project.ok(...ONE_MORE_ROUND);
  project.commit({
    "more.js": "// BUG(major): a new one\n",
    "web/file.js": "// BUG(major): a handle leaks\n",
  });
  expect((await runRoundIn(project)).round).toMatchObject({
    stage: "fixes",
    sequence: 5,
    purpose: { text: "Add sums to the shop." },
  });
  expect(await gateOf(project)).toMatchObject({
    open_findings: [
      { round: "02-candidate", id: "a-F3" },
      { round: "05-fixes", id: "a-F1" },
    ],
    advisory_findings: facts.advisory_findings,
    rejected_findings: facts.rejected_findings,
  });
});

// opencode had no model, so it was refused both as a reviewer and as the judge. Only the review of a was a call.
test("stats counts no call for a try and an appeal of 0.2 that did not start", async () => {
  const project = restoreRecords("v0.2", "not-started");
  expect(readSeries(project.path(SERIES)).rounds).toMatchObject([
    {
      round: { reviewers: { opencode: { attempts: [{ status: "unavailable" }] } } },
      ledger: [{}, { appeal: { reviewer: "opencode", status: "unavailable" } }],
    },
  ]);
  expect(await project.json<Stats>("stats")).toMatchObject({
    calls: 1,
    failed_calls: 0,
    appeal_calls: 0,
    calls_of_unknown_cost: 1,
    left_out: [],
  });
});
