import fs from "node:fs";
import { expect, test } from "vitest";
import { verifySeries } from "../../src/ci/verify.ts";
import { readCheckedStatus } from "../../src/cli/spar/status.ts";
import { readReport } from "../../src/report/assemble/read-report.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { readCapReport } from "../../src/series/cap-report.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { readSummaries } from "../../src/series/summary.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const PROJECT_FILE = ".jaekit/spar.toml";

async function readViews(project: Project) {
  const { host } = project;
  return {
    status: await readCheckedStatus({}, host),
    report: await readReport(await locateReportTarget({}, host), {}),
    capReport: await readCapReport({}, host),
  };
}

test("require_quote_to_reject, turned on after a round, holds in every view and every suggested command", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "it is meant to subtract" });
  project.write({ [PROJECT_FILE]: "require_quote_to_reject = true\n" });

  const { status, report, capReport } = await readViews(project);
  expect([status.state, report.state, report.groups[0]?.status, capReport.open.length]).toEqual([
    "blocked",
    "blocked",
    "open",
    1,
  ]);
  const suggested = status.next.find(({ argv }) => argv.includes("reject"))?.argv ?? [];
  expect(report.groups[0]?.triage.map(({ argv }) => argv)).toContainEqual(suggested);
  await project.ok(...suggested.slice(1).map((word) => (word.startsWith("<") ? "some words" : word)));
  expect((await gateOf(project)).state).toBe("complete");
});

test("a cap that was changed after a round is the same in every view, and a lower one takes no round back", async () => {
  const project = makeProject({ base: { [PROJECT_FILE]: "caps.code = 1\n" } });
  await runRoundIn(project);
  for (const [code, state] of [
    [0, "complete"],
    [5, "complete"],
  ] as const) {
    project.write({ [PROJECT_FILE]: `caps.code = ${code}\n` });
    const { status, report, capReport } = await readViews(project);
    expect([status.caps.at(-1)?.allowed, report.cap_report?.cap.allowed, capReport.cap.allowed, status.state]).toEqual([
      code,
      code,
      code,
      state,
    ]);
  }
  project.commit();
  expect((await readViews(project)).status.next[0]?.argv).toEqual(["spar", "run"]);
  expect((await runRoundIn(project)).round.counted).toBe(true);
});

test("--group closes the peers that a stricter policy has opened again", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a"), reviewer("b")] });
  await runRoundIn(project);
  const rejection = { disposition: "reject", evidence: "it is meant to" } as const;
  for (const id of ["a-F1", "b-F1"]) await triageIn(project, "01-candidate", id, rejection);
  project.write({ [PROJECT_FILE]: "require_quote_to_reject = true\n" });
  await triageIn(project, "01-candidate", "a-F1", { ...rejection, user_quote: "agreed", group: true });
  expect((await gateOf(project)).state).toBe("complete");
});

const MINOR_BUG = { "app.js": "// BUG(minor): a typo\n" };

/** The report, given what `spar verify --json` says. */
async function reportWithVerdict({ host }: Project) {
  return readReport(await locateReportTarget({}, host), { verdict: await verifySeries({ base: "main" }, host) });
}

function commitToMain(project: Project, policy: string): void {
  project.git("switch", "--quiet", "main");
  project.commit({ [PROJECT_FILE]: policy });
  project.git("switch", "--quiet", "feature");
}

test("a branch that raises block_on cannot make a defect read as advisory, under a pin or verify's verdict", async () => {
  const project = makeProject({ change: { ...MINOR_BUG, [PROJECT_FILE]: 'block_on = "critical"\n' } });
  await runRoundIn(project);
  expect((await reportWithVerdict(project)).groups).toMatchObject([{ status: "open" }]);

  await runRoundIn(project, { policyFrom: "main" });
  expect((await readViews(project)).report.groups).toMatchObject([{ status: "open" }, { status: "open" }]);
  expect((await readSummaries([], project.host)).join()).not.toContain("advisory");
});

test.each(["require_appeal", "require_quote_to_reject"])(
  "a rejection that verify holds open under the base's %s is open in the report",
  async (key) => {
    const project = makeProject({ change: BUGGY });
    await runRoundIn(project);
    await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no" });
    commitToMain(project, `${key} = true\n`);
    expect(await reportWithVerdict(project)).toMatchObject({ state: "blocked", groups: [{ status: "open" }] });
  },
);

test("a pulled round, which names no repository, is not summarised by another one's policy", async () => {
  const project = makeProject({ change: MINOR_BUG });
  const { folder, round } = await runRoundIn(project);
  project.write({ [`${folder}/round.json`]: JSON.stringify({ ...round, repo: "." }) });
  const copy = project.outside("downloaded/01-candidate");
  fs.cpSync(folder, copy, { recursive: true });
  const other = makeProject({ base: { [PROJECT_FILE]: 'block_on = "major"\n' } });
  expect((await readSummaries([folder, copy], other.host)).join()).not.toContain("advisory");
  project.write({ [PROJECT_FILE]: 'block_on = "critical"\n' });
  expect((await readSummaries([folder], other.host)).join()).toContain('below block_on = "critical"');
});

test("a summary goes by the policy of the round's own repository, or by the recorded one if that is unreadable", async () => {
  const project = makeProject({ change: MINOR_BUG });
  const { folder } = await runRoundIn(project);
  const other = makeProject({ base: { [PROJECT_FILE]: 'block_on = "major"\n' } });
  const summary = async ({ host }: Project) => (await readSummaries([folder], host)).join();
  const recorded = await summary(project);
  expect(await summary(other)).toBe(recorded);
  project.write({ [PROJECT_FILE]: "= not TOML" });
  expect(await summary(project)).toBe(recorded);
  project.write({ [PROJECT_FILE]: 'block_on = "major"\n' });
  expect(await summary(project)).toContain("advisory");
});

test("a pinned head is reviewed again only for a key that bears on the review, and the base's other keys judge it", async () => {
  const project = makeProject({ change: MINOR_BUG });
  const isReviewed = async () => (await runRound({ policyFrom: "main" }, project.host)).isNew;
  await isReviewed();
  commitToMain(project, 'block_on = "major"\n');
  expect(await isReviewed()).toBe(false);
  expect(await reportWithVerdict(project)).toMatchObject({ state: "complete", groups: [{ status: "advisory" }] });

  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no" });
  commitToMain(project, 'require_appeal = true\npurpose = "commits"\n');
  expect(await isReviewed()).toBe(false);
  expect((await verifySeries({ base: "main" }, project.host)).open_findings).toHaveLength(1);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no", user_quote: "Agreed." });
  expect((await verifySeries({ base: "main" }, project.host)).reasons).toEqual([]);

  commitToMain(project, 'exclude = ["dist/**"]\n');
  expect(await isReviewed()).toBe(true);
});
