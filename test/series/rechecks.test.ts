import fs from "node:fs";
import { expect, test } from "vitest";
import { closeSeenFixed } from "../../src/series/close-fixed.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";

const PROJECT_FILE = ".jaekit/spar.toml";
const TWO_BUGS = { "a.js": "// BUG: it rounds down\n", "b.js": "// BUG: it leaks\n" };
const openIds = async (project: Project) => (await gateOf(project)).open_findings.map(({ id }) => id);

test("triage --fixed closes what all who answered call fixed, and counts it apart", async () => {
  const project = makeProject({
    change: TWO_BUGS,
    reviewers: [reviewer("a", { rechecks: true }), reviewer("silent", { findings: [] })],
  });
  await runRoundIn(project);
  await expectRefusal(project, ["triage", "--fixed"], 65, "no unclosed defect");
  await expectRefusal(project, ["triage", "--fixed", "a-F1"], 64, "takes no finding");
  project.commit({ "a.js": "// right\n" });
  expect((await project.ok("run")).stdout).toContain("01-candidate/a-F1 (defect) is fixed, says a");
  expect(await openIds(project)).toEqual(["a-F1", "a-F2"]);
  expect((await project.status()).next[0]?.argv).toEqual(["spar", "triage", "--fixed"]);

  project.write({ [PROJECT_FILE]: "require_proof = true\n" });
  await expectRefusal(project, ["triage", "--fixed"], 65, "requires proved fixes");
  project.write({ [PROJECT_FILE]: null });
  expect((await project.ok("triage", "--fixed")).stdout).toMatch(/^01-candidate\/a-F1: fixed in \w+ \(rechecked\)\n$/);
  expect(await gateOf(project)).toMatchObject({
    open_findings: [{ id: "a-F2" }],
    fixes: { proved: 0, attested: 0, rechecked: 1 },
  });
});

test.each(["unknown", "present", "mistaken"] as const)(
  "one reviewer that says %s keeps --fixed from closing it",
  async (rechecks) => {
    const project = makeProject({
      change: BUGGY,
      reviewers: [reviewer("a", { rechecks: true }), reviewer("b", { findings: [], rechecks })],
    });
    await runRoundIn(project);
    project.commit(FIXED);
    await runRoundIn(project);
    await expect(closeSeenFixed({}, project.host)).rejects.toThrow("no unclosed defect");
  },
);

test("present reopens a fix and its duplicates, in a candidate too, until a later commit fixes it", async () => {
  const project = makeProject({
    change: BUGGY,
    reviewers: [reviewer("a", { rechecks: true }), reviewer("b", { rechecks: true })],
  });
  await runRoundIn(project);
  const sham = project.commit({ "notes.txt": "done\n" });
  await triageIn(project, "01-candidate", "a-F1", {
    disposition: "fix",
    commit: sham,
    failed_before: "x",
    passed_after: "y",
    group: true,
  });
  const { name } = await runRoundIn(project, { stage: "candidate" });
  expect(project.packet(name)).toMatch(/### 01-candidate\/a-F1\n.*disposition: fix/s);
  expect((await gateOf(project)).reasons[0]).toMatch(/a-F1 is open: \w found it still there in 02-candidate/);
  expect([await openIds(project), project.read(`${SERIES}/01-candidate/summary.md`)]).toEqual([
    ["a-F1", "b-F1"],
    expect.stringContaining("block the gate: 2"),
  ]);
  expect((await runRound({}, project.host)).isNew).toBe(false);
  await expect(triageIn(project, "01-candidate", "a-F1")).rejects.toThrow("found it still there");

  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
});

test("a recheck follows its round to a new name, and never lands on another round of the old one", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a", { rechecks: true })] });
  await runRoundIn(project);
  project.commit({ "notes.txt": "done\n" });
  await triageIn(project, "01-candidate", "a-F1");
  await runRoundIn(project);
  fs.renameSync(project.path(`${SERIES}/01-candidate`), project.path(`${SERIES}/01-candidate-abc123`));
  project.dropBackups();
  expect((await gateOf(project)).open_findings).toMatchObject([{ round: "01-candidate-abc123", id: "a-F1" }]);
});

test("present does not reopen a rejection, and is on record", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a", { rechecks: true })] });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no" });
  project.commit({ "notes.txt": "more\n" });
  await runRoundIn(project);
  expect(await project.status()).toMatchObject({
    state: "complete",
    notes: expect.arrayContaining([expect.stringContaining("the rejected a-F1 is there")]),
  });
});

test("a finding's id is enough only while one round has it", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  await project.ok("triage", "a-F1", "reject", "--evidence", "no");
  project.commit({ "notes.txt": "more\n" });
  await runRoundIn(project);
  await expectRefusal(
    project,
    ["triage", "a-F1", "reject", "--evidence", "no"],
    65,
    "Name one of: 01-candidate/a-F1, 02-fixes/a-F1",
  );
  await expectRefusal(project, ["triage", "a-F7", "reject", "--evidence", "no"], 65, 'no finding "a-F7"');
  await project.ok("triage", "02-fixes/a-F1", "reject", "--evidence", "no");
  expect(await openIds(project)).toEqual([]);
});
