import { expect, test } from "vitest";
import { runRound } from "../../src/series/run/run-round.ts";
import { makeTeam, pull, push, verify } from "../ci/team.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";

async function reviewed(change = BUGGY): Promise<Project> {
  const project = makeProject({ change });
  await runRoundIn(project);
  return project;
}

async function countsOf(project: Project, branch?: string) {
  const { rounds, open_findings } = await gateOf(project, { targets: branch ? [branch] : [] });
  return { rounds: rounds.length, open: open_findings.length };
}

const NOTHING = { rounds: 0, open: 0 };
const DEFECT = { rounds: 1, open: 1 };

test("a defect follows its branch through renames and back, with its packet, and after git clean too", async () => {
  const project = await reviewed();
  project.git("branch", "--move", "between");
  project.git("branch", "--move", "fix/add");
  expect(await countsOf(project)).toEqual(DEFECT);
  expect([project.exists("docs/reviews/fix+add/01-candidate/packet.md"), project.exists(SERIES)]).toEqual([
    true,
    false,
  ]);
  project.git("branch", "--move", "feature");
  project.git("clean", "-xfdq");
  expect((await runRound({}, project.host)).isNew).toBe(false);
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("an old name that is used again starts empty, and keeps what it gets", async () => {
  const project = await reviewed();
  project.git("branch", "--move", "saved");
  project.git("switch", "--quiet", "--create", "feature", "main");
  project.commit({ "new.js": "" });
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
  project.git("switch", "--quiet", "saved");
  project.git("branch", "--delete", "--force", "feature");
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("an old name that is made again for the same work has the defect too", async () => {
  const project = await reviewed();
  project.git("branch", "--move", "saved");
  project.git("branch", "feature");
  expect([await countsOf(project), await countsOf(project, "feature")]).toEqual([DEFECT, DEFECT]);
});

test("a rename onto a name that has a series keeps both, and one onto a name that has just left keeps them apart", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "other", "main");
  project.commit({ "new.js": "" });
  await runRoundIn(project);
  project.git("branch", "--move", "feature", "saved");
  project.git("branch", "--move", "other", "feature");
  expect([await countsOf(project), await countsOf(project, "saved")]).toEqual([{ rounds: 1, open: 0 }, DEFECT]);
  project.git("switch", "--quiet", "saved");
  project.git("branch", "--move", "--force", "feature");
  expect(await countsOf(project)).toEqual({ rounds: 2, open: 1 });
});

test("after a rename, push and CI use the new name", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  author.git("branch", "--move", "renamed");
  expect(await push(author)).toMatchObject({ ref: "refs/spar/renamed", sent: { rounds: 1 } });
  const job = checkout();
  await pull(job, "refs/heads/renamed");
  expect((await verify(job, { series: "renamed" })).open_findings).toHaveLength(1);
});

test("a stacked branch takes a defect over only when its parent is deleted, even after an amend", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "new");
  await runRoundIn(project, { dryRun: true });
  expect(await countsOf(project)).toEqual(NOTHING);
  project.git("branch", "--delete", "--force", "feature");
  project.git("commit", "--quiet", "--amend", "--message", "Other words");
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("a deleted branch's complete review goes to its own commit, and not to work on top of it", async () => {
  const project = await reviewed(FIXED);
  project.git("branch", "same");
  project.git("switch", "--quiet", "--create", "stacked");
  project.commit({ "more.js": "" });
  project.git("branch", "--delete", "--force", "feature");
  expect(await countsOf(project)).toEqual(NOTHING);
  project.git("switch", "--quiet", "same");
  expect((await gateOf(project)).state).toBe("complete");
});

test("nobody takes over a merged branch's series, or one that was named by hand", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "main");
  project.git("merge", "--quiet", "--ff-only", "feature");
  project.git("branch", "--delete", "feature");
  expect(await countsOf(project)).toEqual(NOTHING);
  project.git("switch", "--quiet", "--create", "next");
  project.commit({ "more.js": "" });
  await runRoundIn(project, { series: "docs/reviews/topic" });
  expect(await countsOf(project)).toEqual(NOTHING);
});
