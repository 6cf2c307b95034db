import { expect, test } from "vitest";
import { makeTeam, pull, push } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { amend, forgetOldCommits, onMain, POLICY, rebase, shownIn } from "./scene.ts";

const fixIn = (commit: string) => ({ disposition: "fix", commit, failed_before: "x", passed_after: "y" }) as const;

async function followFirstStep(project: Project, ...flags: string[]): Promise<string> {
  await project.ok(...((await project.status(...flags)).next[0]?.argv.slice(1) ?? []));
  return (await project.status(...flags)).state;
}

test("a reword does not make up for a merge base that cannot be found", async () => {
  const project = makeProject();
  project.commit({ "more.js": "" });
  project.git("branch", "--move", "main", "dev");
  await runRoundIn(project, { base: "HEAD~1" });
  amend(project);
  expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("cannot tell whether the whole change")]);
  expect((await gateOf(project, { targets: ["01-candidate"] })).not_covered).toContain("anything before");
});

test("a run does not build on a chain behind a newer, unfinished one of the same head", async () => {
  const project = makeProject();
  await runRoundIn(project);
  project.configure({ reviewers: [reviewer("a", { print: "no" })] });
  await runRoundIn(project, { stage: "candidate", questions: ["Is it safe?"] });
  project.configure({ reviewers: [reviewer("a")] });
  project.commit({ "more.js": "" });
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
});

test("a fix that was recorded while another clone held its round stays fixed", async () => {
  const { author, clone } = makeTeam({
    change: BUGGY,
    reviewers: [reviewer("a", { findings: [{ proposed_class: "hardening" }] })],
  });
  await runRoundIn(author);
  await push(author);
  const fix = author.commit(FIXED);
  author.commit({ "test.js": "" });
  author.git("push", "--quiet", "origin", "feature");
  await triageIn(author, "01-candidate", "a-F1", { ...fixIn(fix), user_quote: "Fix it." });
  const other = clone();
  await runRoundIn(other);
  await push(other);
  await pull(author);
  onMain(author, { "other.js": "" });
  rebase(author);
  expect((await gateOf(author)).state).toBe("complete");
});

test("a reword does not bring back a fix that an earlier step held and the last one dropped", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  await runRoundIn(project);
  project.git("reset", "--quiet", "--hard", "HEAD~1");
  project.commit({ "more.js": "" });
  project.configure({ reviewers: [reviewer("a", { findings: [] })] });
  await runRoundIn(project, { stage: "fixes" });
  amend(project);
  expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("does not contain")]);
});

test("a partial round shows the file of a fix that was dropped", async () => {
  const project = makeProject({ change: { ...BUGGY, "b.js": "1\n", "c.js": "", "d.js": "" } });
  await runRoundIn(project);
  project.commit({ "c.js": "the fix\n" });
  await triageIn(project, "01-candidate", "a-F1");
  project.git("reset", "--quiet", "--hard", "HEAD~1");
  amend(project, { "b.js": "2\n" });
  expect(shownIn(project.packet((await runRoundIn(project)).name))).toEqual(["app.js", "b.js", "c.js"]);
  expect((await runRoundIn(project)).name).toBe("02-fixes");
});

test.each(["--rebase", "--no-rebase"])("on the default branch, a review survives git pull %s", async (flag) => {
  const { author, clone } = makeTeam();
  const colleague = clone();
  author.git("switch", "--quiet", "main");
  author.commit(FIXED);
  await runRoundIn(author);
  colleague.git("switch", "--quiet", "main");
  onMain(colleague, { "theirs.js": "" });
  author.git("pull", "--quiet", "--no-edit", flag, "origin", "main");
  expect([(await gateOf(author)).state, (await runRoundIn(author)).name]).toEqual(["complete", "01-candidate"]);
});

test("a stacked branch costs nothing in another clone, before or after its pinned parent is gone", async () => {
  const { author, clone } = makeTeam({ change: null });
  author.git("switch", "--quiet", "--create", "parent");
  author.commit({ "parent.js": "" });
  author.git("switch", "--quiet", "--create", "feature");
  author.commit(FIXED);
  await runRoundIn(author, { base: "parent", policyFrom: "parent" });
  author.git("push", "--quiet", "origin", "parent", "feature");
  await push(author);
  expect((await runRoundIn(clone())).name).toBe("01-candidate");

  onMain(author, { "parent.js": "", "other.js": "" });
  author.git("rebase", "--quiet", "--onto", "main", "parent");
  author.git("push", "--quiet", "--force", "origin", ":parent", "feature");
  expect((await runRoundIn(clone("--no-local"))).name).toBe("01-candidate");
});

test("jobs of one reviewer each choose the same packet for a rebased review that one of them had missed", async () => {
  const project = makeProject({ reviewers: [reviewer("a"), reviewer("b", { print: "no" })] });
  await runRoundIn(project);
  amend(project);
  forgetOldCommits(project);
  expect((await runRoundIn(project, { reviewers: ["a"] })).round).toMatchObject({ stage: "candidate", sequence: 2 });
});

test("the hint leads out when a new parent branch stands where the last round starts", async () => {
  const project = makeProject();
  await runRoundIn(project);
  project.git("branch", "parent");
  project.commit({ "app.js": "export const add = (a, b) => b + a;\n" });
  await runRoundIn(project);
  expect(await followFirstStep(project, "--base", "parent")).toBe("complete");
});

test("the hint leads out when the base has dropped the skip_paths of the merge base", async () => {
  const project = makeProject({ base: { [POLICY]: 'skip_paths = ["notes/**"]\n' }, change: { "notes/a.md": "" } });
  await runRoundIn(project);
  onMain(project, { [POLICY]: "" });
  expect(await followFirstStep(project, "--base", "main")).toBe("complete");
});

test("on the default branch, a reword keeps a review of which some commits are pushed", async () => {
  const { author } = makeTeam();
  author.git("switch", "--quiet", "main");
  author.commit(FIXED);
  await runRoundIn(author);
  author.git("push", "--quiet", "origin", "main");
  author.commit({ "app.js": "export const add = (a, b) => b + a;\n" });
  await runRoundIn(author);
  amend(author);
  expect((await gateOf(author)).state).toBe("complete");
});

test("a head that was reviewed under a commit that is not fetched yet is not paid for again", async () => {
  const { author, clone } = makeTeam();
  const behind = clone("--no-local");
  onMain(author, { "other.js": "" });
  await runRoundIn(author, { policyFrom: "main" });
  await push(author);
  await expect(runRoundIn(behind)).rejects.toMatchObject({ hint: expect.stringContaining("git fetch") });
  behind.git("fetch", "--quiet");
  expect((await runRoundIn(behind)).name).toBe("01-candidate");
});

test("on a default branch without a remote, an amended change is reviewed in part", async () => {
  const project = makeProject();
  project.git("switch", "--quiet", "main");
  project.commit({ "a.js": "1\n", "b.js": "1\n" });
  await runRoundIn(project, { base: "HEAD~1" });
  amend(project, { "b.js": "2\n" });
  expect((await gateOf(project)).state).toBe("blocked");
  await runRoundIn(project);
  expect(shownIn(project.read("docs/reviews/main/02-fixes/packet.md"))).toEqual(["b.js"]);
  expect((await gateOf(project)).state).toBe("complete");
});
