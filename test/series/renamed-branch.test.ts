import fs from "node:fs";
import { expect, test } from "vitest";
import { moveFolder } from "../../src/series/follow/move-series.ts";
import { recordAnswer } from "../../src/series/record.ts";
import { restartSeries } from "../../src/series/restart.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { makeTeam, pull, push, verify } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { reviewer, reviewResult } from "../helpers/reviewers.ts";

async function reviewed(change = BUGGY): Promise<Project> {
  const project = makeProject({ change });
  await runRoundIn(project);
  return project;
}

async function countsOf(project: Project, branch?: string) {
  const { rounds, open_findings } = await gateOf(project, { targets: branch ? [branch] : [] });
  return { rounds: rounds.length, open: open_findings.length };
}

/** Reflogs take their times from this variable. */
function setGitClock(project: Project, minutesFromNow: number): void {
  project.env.GIT_COMMITTER_DATE = `${Math.floor(Date.now() / 1000) + minutesFromNow * 60} +0000`;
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

test.each(["--squash", "--ff-only"])("a name that is used again after merge %s hands on nothing", async (how) => {
  const project = await reviewed();
  project.git("switch", "--quiet", "main");
  project.git("merge", "--quiet", how, "feature");
  if (how === "--squash") project.git("commit", "--quiet", "--message", "Squashed");
  project.git("branch", "--delete", "--force", "feature");
  setGitClock(project, 5);
  project.git("switch", "--quiet", "--create", "feature");
  project.commit({ "new.js": "" });
  project.git("branch", "--move", "other");
  expect(await countsOf(project)).toEqual(NOTHING);
});

test("an old rename does not take the series of a later branch of that name", async () => {
  const project = makeProject();
  setGitClock(project, -5);
  project.git("branch", "--move", "first");
  project.git("switch", "--quiet", "--create", "feature", "main");
  project.commit(BUGGY);
  await runRoundIn(project);
  project.dropBackups();
  project.git("switch", "--quiet", "first");
  project.git("branch", "--delete", "--force", "feature");
  expect(await countsOf(project)).toEqual(NOTHING);
});

test("a plan's defect follows a branch that has no commit of its own", async () => {
  const project = makeProject({ reviewers: [reviewer("a", { findings: [{ location: "PLAN.md:1" }] })] });
  setGitClock(project, -5);
  project.git("switch", "--quiet", "--create", "idea", "main");
  project.write({ "../PLAN.md": "Use floats.\n" });
  await runRoundIn(project, { stage: "plan", subjects: ["../PLAN.md"] });
  setGitClock(project, 0);
  project.git("branch", "--move", "renamed");
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("pulled records follow a fetched branch that never held the reviewed commit", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  author.git("commit", "--quiet", "--amend", "--message", "Other words");
  author.git("push", "--quiet", "--force", "origin", "feature");
  const other = checkout("--no-local");
  other.write({ ".git/logs/refs/heads/feature": null });
  setGitClock(other, 5);
  other.git("switch", "--quiet", "feature");
  await pull(other);
  for (const name of ["renamed", "again"]) {
    other.git("branch", "--move", name);
    expect(await countsOf(other)).toEqual(DEFECT);
  }
});

test.each([true, false])("branches that swap names keep their series (both reviewed: %s)", async (isReviewed) => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "other", "main");
  project.commit({ "new.js": "" });
  if (isReviewed) await runRoundIn(project);
  const counts = [DEFECT, { rounds: Number(isReviewed), open: 0 }];
  for (const expected of [[...counts].reverse(), counts]) {
    setGitClock(project, expected === counts ? 2 : 1);
    project.git("branch", "--move", "feature", "tmp");
    project.git("branch", "--move", "other", "feature");
    project.git("branch", "--move", "tmp", "other");
    expect([await countsOf(project, "feature"), await countsOf(project, "other")]).toEqual(expected);
    expect(fs.readdirSync(project.path(".git/spar/series"))).toHaveLength(isReviewed ? 2 : 1);
  }
});

test("a deleted branch's defect blocks each of its children, and the branch itself when it is back", async () => {
  const project = await reviewed();
  project.git("branch", "sibling");
  project.git("switch", "--quiet", "--create", "child");
  project.git("branch", "--delete", "--force", "feature");
  expect([await countsOf(project), await countsOf(project, "sibling")]).toEqual([DEFECT, DEFECT]);
  project.git("switch", "--quiet", "--create", "feature");
  expect(await countsOf(project)).toEqual(DEFECT);
});

test.each([
  ["fixed it", false],
  ["reworded its reviewed fix", true],
])("work on top of the branch that took a defect over and %s starts empty", async (_, isReworded) => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "child");
  project.git("branch", "--delete", "--force", "feature");
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  await runRoundIn(project);
  if (isReworded) project.git("commit", "--quiet", "--amend", "--message", "Other words");
  project.git("switch", "--quiet", "--create", "grandchild");
  project.commit({ "more.js": "" });
  expect(await countsOf(project)).toEqual(NOTHING);
});

test("two names of one folder, as where the file system ignores case, do not wait for each other", async () => {
  const project = await reviewed();
  fs.symlinkSync("feature", project.path("docs/reviews/Feature"));
  await moveFolder(project.path(SERIES), project.path("docs/reviews/Feature"), project.host);
  expect(await countsOf(project)).toEqual(DEFECT);
});

test.each([
  ["switch --quiet --create feature FETCH_HEAD"],
  ["switch --quiet --create feature origin/main", "reset --quiet --hard FETCH_HEAD"],
  ["switch --quiet --create feature origin/main", "merge --quiet FETCH_HEAD"],
])("pulled records follow rewritten work that came by git %s, %s", async (...commands) => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  author.git("commit", "--quiet", "--amend", "--message", "Other words");
  author.git("push", "--quiet", "--force", "origin", "feature");
  const other = checkout("--no-local");
  other.git("update-ref", "-d", "refs/heads/feature");
  setGitClock(other, 5);
  other.git("fetch", "--quiet", "origin", "feature");
  for (const command of commands) other.git(...command.split(" "));
  await pull(other);
  other.git("branch", "--move", "mine");
  expect(await countsOf(other)).toEqual(DEFECT);
});

test("a merged branch's rounds are not copied when its name is used twice more", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "main");
  project.git("merge", "--quiet", "--no-ff", "--no-edit", "feature");
  project.git("branch", "--delete", "feature");
  setGitClock(project, 5);
  project.git("switch", "--quiet", "--create", "feature");
  project.git("branch", "--move", "other");
  project.git("branch", "feature", "main");
  expect(await countsOf(project)).toEqual(NOTHING);
});

test("stacked branches that swap names keep their series", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "child");
  project.commit(FIXED);
  await runRoundIn(project);
  project.git("branch", "--move", "feature", "tmp");
  project.git("branch", "--move", "child", "feature");
  project.git("branch", "--move", "tmp", "child");
  expect([await countsOf(project), await countsOf(project, "child")]).toEqual([{ rounds: 1, open: 0 }, DEFECT]);
});

test("a branch that was reviewed under a name that it took over keeps its defect", async () => {
  const project = makeProject({ change: BUGGY });
  setGitClock(project, -5);
  project.git("branch", "--move", "first");
  project.git("switch", "--quiet", "--create", "second");
  project.git("branch", "--move", "feature");
  await runRoundIn(project);
  project.dropBackups();
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("work on top of a renamed branch that took a defect over and rejected it starts empty", async () => {
  const project = await reviewed();
  project.git("switch", "--quiet", "--create", "child");
  project.git("branch", "--delete", "--force", "feature");
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "it is meant so" });
  project.git("switch", "--quiet", "--create", "grandchild");
  project.git("branch", "--move", "child", "renamed");
  project.commit({ "more.js": "" });
  expect(await countsOf(project)).toEqual(NOTHING);
});

test("a defect that one child has fixed still blocks a child without the fix", async () => {
  const project = await reviewed();
  project.git("branch", "sibling");
  project.git("switch", "--quiet", "--create", "child");
  project.git("branch", "--delete", "--force", "feature");
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  expect(await countsOf(project, "sibling")).toEqual(DEFECT);
});

test.each([
  ["switch --quiet --create new", "branch --delete --force feature"],
  ["branch --move new", "branch feature"],
])("a pending native answer can be recorded after git %s, %s", async (...commands) => {
  const project = makeProject({ reviewers: [] });
  await runRoundIn(project);
  for (const command of commands) project.git(...command.split(" "));
  const text = JSON.stringify(reviewResult(project.git("rev-parse", "HEAD"), [{}]));
  await recordAnswer({ round: "01-candidate", reviewer: "native", from: "result", text }, project.host);
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("a branch that is renamed in a fresh clone takes in what was pushed under its old name, unless that is merged", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  const fresh = clone();
  fresh.git("branch", "--move", "new");
  await runRound({ dryRun: true }, fresh.host);
  expect((await runRound({}, fresh.host)).isNew).toBe(false);
  expect(await countsOf(fresh)).toEqual(DEFECT);

  author.git("commit", "--quiet", "--amend", "--message", "Other words");
  author.git("push", "--quiet", "--force", "origin", "feature");
  const reworded = clone("--no-local");
  reworded.git("branch", "--move", "new");
  await runRound({}, reworded.host);
  expect(await countsOf(reworded)).toEqual(DEFECT);

  author.git("push", "--quiet", "origin", "feature:main");
  const later = clone();
  later.git("branch", "--move", "other");
  later.commit(FIXED);
  await runRoundIn(later);
  expect(await countsOf(later)).toEqual({ rounds: 1, open: 0 });
});

test("a defect follows a reworded commit to the branch that continues it, and not to one that forked before it", async () => {
  const project = makeProject();
  setGitClock(project, -5);
  project.git("switch", "--quiet", "--create", "early");
  project.git("switch", "--quiet", "feature");
  setGitClock(project, 5);
  project.commit(BUGGY);
  await runRoundIn(project);
  project.git("commit", "--quiet", "--amend", "--message", "Other words");
  project.git("switch", "--quiet", "--create", "new");
  project.git("branch", "--delete", "--force", "feature");
  expect([await countsOf(project), await countsOf(project, "early")]).toEqual([DEFECT, NOTHING]);
});

test.each([false, true])(
  "the parent of work that was given up takes no defect; it has moved on: %s",
  async (hasMoved) => {
    const project = makeProject();
    project.git("branch", "--move", "parent");
    project.git("switch", "--quiet", "--create", "child");
    project.commit(BUGGY);
    await runRoundIn(project);
    project.git("switch", "--quiet", "parent");
    if (hasMoved) project.commit({ "more.js": "" });
    project.git("switch", "--quiet", "child");
    project.git("reset", "--quiet", "--hard", "parent");
    project.git("switch", "--quiet", "parent");
    project.git("branch", "--delete", "--force", "child");
    expect(await countsOf(project)).toEqual(NOTHING);
  },
);

test("a defect follows work whose last commit was dropped before it moved to a new branch", async () => {
  const project = makeProject({ change: BUGGY });
  project.commit({ "more.js": "" });
  await runRoundIn(project);
  project.git("reset", "--quiet", "--hard", "HEAD~1");
  project.git("switch", "--quiet", "--create", "new");
  project.git("branch", "--delete", "--force", "feature");
  expect(await countsOf(project)).toEqual(DEFECT);
});

test("a renamed branch does not take in what is later pushed under its old name", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  const fresh = clone();
  fresh.git("branch", "--move", "new");
  await runRound({}, fresh.host);
  await restartSeries({ userQuote: "this is other work now" }, author.host);
  await push(author);
  await runRound({}, fresh.host);
  expect(await gateOf(fresh)).toMatchObject({ rounds: [{ sequence: 1 }], open_findings: [{ id: "a-F1" }] });
});

test("new work that is pushed under a used name, and then renamed, starts empty", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  await push(author);
  const fresh = clone();
  fresh.git("switch", "--quiet", "main");
  fresh.git("branch", "--delete", "--force", "feature");
  fresh.git("switch", "--quiet", "--no-guess", "--create", "feature");
  fresh.commit(FIXED);
  fresh.git("push", "--quiet", "--force", "origin", "feature");
  fresh.git("branch", "--move", "better");
  await runRoundIn(fresh);
  expect(await countsOf(fresh)).toEqual({ rounds: 1, open: 0 });
});

test("a renamed branch takes in each review of its own commits that is pushed under its old name", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  const colleague = clone();
  await runRoundIn(colleague);
  await push(colleague);
  author.git("branch", "--move", "mine");
  expect((await runRound({}, author.host)).isNew).toBe(false);
  expect(await countsOf(author)).toEqual(DEFECT);

  colleague.commit({ "more.js": "" });
  await runRoundIn(colleague);
  await push(colleague);
  author.git("pull", "--quiet", "--ff-only", colleague.root, "feature");
  expect((await runRound({}, author.host)).isNew).toBe(false);
});

test("a defect follows a reworded commit to a branch that has fetched it", async () => {
  const project = await reviewed();
  project.git("commit", "--quiet", "--amend", "--message", "Other words");
  project.git("fetch", "--quiet", ".", "feature:new");
  project.git("switch", "--quiet", "new");
  project.git("branch", "--delete", "--force", "feature");
  expect(await countsOf(project)).toEqual(DEFECT);
});
