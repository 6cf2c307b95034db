import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { makeMachine } from "./helpers/machine.ts";
import { Project } from "./helpers/project.ts";
import { reviewResult } from "./helpers/reviewers.ts";

// Records of the original Go spar (jgoneit/jaekit, MIT). They are not ours to ship, so they lie beside the checkout.
const DATA = fileURLToPath(new URL("../../shared/data/original-series", import.meta.url));
const SERIES = "reviews/legacy";
const ROUNDS = ["01-plan", "02-plan-delta", "03-candidate", "04-fixes", "05-candidate"].map(
  (name) => `${SERIES}/${name}`,
);

function restore() {
  const project = new Project(makeMachine(), "repo");
  const read = (file: string) =>
    fs.readFileSync(path.join(DATA, file), "utf8").replaceAll("@DIR@", project.machine.folder);
  project.git("init", "--quiet");
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: project.root,
    env: project.env,
    input: read("world.fast-export"),
  });
  project.git("reset", "--quiet", "--hard", "main");
  const records = fs
    .readdirSync(path.join(DATA, "series"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.includes("."));
  project.write({
    "../SPEC.md": read("SPEC.md"),
    ...Object.fromEntries(records.map((file) => [`${SERIES}/${file}`, read(`series/${file}`)])),
  });
  project.configure({ reviewers: [{ name: "host", preset: "native" }] });
  return { project, read, records };
}

describe.skipIf(!fs.existsSync(DATA))("a series of the original spar", () => {
  test("gives its golden gate", async () => {
    const { project, read } = restore();
    await project.ok("gate", ...ROUNDS, "--expect-head", "93cac67", "--out", `${SERIES}/gate.json`);
    const { spar_version, written_at, rejected_findings, fixes, not_reviewed, notes, ...ours } = JSON.parse(
      project.read(`${SERIES}/gate.json`),
    );
    expect({ ...ours, spar_version: "test", written_at: "@WRITTEN_AT@" }).toEqual(JSON.parse(read("gate.golden.json")));
    expect(notes).toContainEqual(expect.stringContaining("synthetic reviewer"));
    expect(rejected_findings).toMatchObject([
      { round: "01-plan", id: "host-F2" },
      { round: "05-candidate", id: "host-F1" },
    ]);
  });

  test("gives its golden cap report, as JSON and as Markdown", async () => {
    const { project, read } = restore();
    const report = JSON.parse((await project.ok("cap-report", SERIES, "--format", "json")).stdout);
    expect(report).toEqual({ ...JSON.parse(read("cap-report.golden.json")), limits: report.limits });
    const withoutLimits = (markdown: string) => markdown.split("## Limits")[0];
    expect(withoutLimits((await project.ok("cap-report", SERIES)).stdout)).toBe(
      withoutLimits(read("cap-report.golden.md")),
    );
  });

  test("can be continued without losing a field", async () => {
    const { project, read, records } = restore();
    await project.ok("triage", `${SERIES}/04-fixes`, "host-F2", "reject", "--evidence", "only a note");
    await project.ok(
      "run",
      "--stage",
      "fixes",
      "--base",
      "93cac67",
      "--criteria",
      "../SPEC.md",
      "--rules",
      "AGENTS.md",
      "--out",
      `${SERIES}/07-fixes`,
    );
    const round = project.round(project.path(`${SERIES}/07-fixes`));
    const original = project.round(project.path(`${SERIES}/06-fixes`));
    expect(round).toMatchObject({
      sequence: 7,
      prior: original.prior,
      criteria_digest: original.criteria_digest,
      criteria: original.criteria,
    });
    expect(Object.keys(round)).toEqual(expect.arrayContaining(Object.keys(original)));

    project.write({
      "../answer.json": JSON.stringify(reviewResult(round.head)),
      [`${SERIES}/07-fixes/round.json`]: JSON.stringify({ ...round, from_the_future: 1 }),
    });
    await project.ok("record", `${SERIES}/07-fixes`, "host", "--result", "../answer.json");
    await project.ok("gate", ...ROUNDS, `${SERIES}/07-fixes`);
    await project.ok("gate", SERIES);
    expect(project.round(project.path(`${SERIES}/07-fixes`))).toHaveProperty("from_the_future", 1);
    for (const file of records)
      expect(project.read(`${SERIES}/${file}`).startsWith(read(`series/${file}`)), file).toBe(true);
  });
});
