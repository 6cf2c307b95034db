import { expect, test } from "vitest";
import { readCheckedStatus } from "../../src/cli/spar/status.ts";
import { forgetOldCommits } from "../carry/scene.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, type Files, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const FILLED_IN: Record<string, string> = { "<the fix>": "HEAD", "<cause>": "churn", "<the document>": "docs/spec.md" };

/** Runs only what `spar status` suggests, until the gate is complete. Returns what that was. */
async function followStatus(project: Project, preferred?: string): Promise<string[]> {
  const commands: string[] = [];
  while (commands.at(-1) !== "gate") {
    const { next } = await readCheckedStatus({}, project.host);
    const [, ...args] = (next.find(({ argv }) => argv[1] === preferred) ?? next[0])?.argv ?? [];
    const { exitCode, stderr } = await project.spar(
      ...args.map((word) => FILLED_IN[word] ?? word.replace(/^<(.*)>$/, "$1")),
    );
    expect(exitCode, stderr).toBeLessThanOrEqual(args[0] === "run" ? 1 : 0);
    commands.push(args[0] ?? "");
    expect(commands.length, commands.join(", ")).toBeLessThan(10);
  }
  return commands;
}

/** A branch whose defect was found, fixed and reviewed again. */
async function finishedBranch(base?: Files): Promise<Project> {
  const project = makeProject({ base, change: BUGGY });
  await runRoundIn(project);
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
  return project;
}

function advanceMain(project: Project): void {
  project.git("switch", "--quiet", "main");
  project.commit({ "other.js": "export {};\n" });
  project.git("switch", "--quiet", "feature");
}

test("with carry_reviews off, a rebase leads to a new candidate that checks the fix again", async () => {
  const project = await finishedBranch({ ".jaekit/spar.toml": "carry_reviews = false\n" });
  advanceMain(project);
  project.git("rebase", "--quiet", "main");
  forgetOldCommits(project);
  expect((await gateOf(project)).state).toBe("blocked");
  expect(await followStatus(project)).toEqual(["run", "gate"]);
  expect(project.packet("03-candidate")).toContain("01-candidate/a-F1");
  expect((await gateOf(project)).rounds.map(({ superseded }) => superseded)).toEqual([true, true, undefined]);
});

test("an amend", async () => {
  const project = await finishedBranch();
  project.write({ "app.js": "export const add = (a, b) => b + a;\n" });
  project.git("commit", "--quiet", "--all", "--amend", "--no-edit");
  expect(await followStatus(project)).toEqual(["run", "gate"]);
});

test("amending the fix before it is reviewed", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  project.git("commit", "--quiet", "--amend", "--message", "Other words");
  expect(await followStatus(project)).toEqual(["run", "triage", "gate"]);
});

test("merging main", async () => {
  const project = await finishedBranch();
  advanceMain(project);
  project.git("merge", "--quiet", "--no-edit", "main");
  expect(await followStatus(project)).toEqual(["gate"]);
  project.commit({ "more.js": "" });
  expect(await followStatus(project)).toEqual(["run", "gate"]);
  expect(project.packet("03-fixes")).not.toContain("other.js");
});

test.each([false, true])("a round that nobody finished, with one more commit: %s", async (commitsMore) => {
  const project = makeProject();
  const failWhile = project.outside("no-quota");
  project.configure({ reviewers: [reviewer("a", { failWhile }), reviewer("b", { failWhile })] });
  project.write({ [failWhile]: "" });
  expect((await project.spar("run")).exitCode).toBe(1);
  expect((await project.spar("gate")).exitCode).toBe(3);
  project.write({ [failWhile]: null });
  if (commitsMore) project.commit({ "more.js": "" });
  expect(await followStatus(project)).toEqual(["run", "gate"]);
  expect(project.round("02-candidate").counted).toBe(commitsMore);
});

test("a reviewer that is not installed, and one that keeps failing", async () => {
  const project = makeProject({ reviewers: [reviewer("a"), { preset: "agy" }] });
  expect(await followStatus(project)).toEqual(["run", "waive", "gate"]);
  project.configure({ reviewers: [reviewer("a"), reviewer("b", { print: "no" })] });
  project.commit({ "more.js": "" });
  expect(await followStatus(project)).toEqual(["run", "run", "waive", "waive", "gate"]);
});

test("a first run before any configuration, with no CLI installed", async () => {
  const project = makeProject();
  project.write({ [project.configFile]: null });
  expect(await project.spar("run")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('"spar init"') });
  project.configure({ reviewers: [reviewer("a")] });
  expect(await followStatus(project)).toEqual(["run", "gate"]);
});

test("a spent cap", async () => {
  const project = makeProject({ base: { ".jaekit/spar.toml": "caps.code = 1\n" }, change: BUGGY });
  await runRoundIn(project);
  project.commit(FIXED);
  expect(await followStatus(project)).toEqual(["triage", "extend", "run", "gate"]);
});

test("a branch name that is used again", async () => {
  const project = makeProject({ base: { ".jaekit/spar.toml": "caps.code = 1\n" }, change: BUGGY });
  await runRoundIn(project);
  project.git("switch", "--quiet", "--force-create", "feature", "main");
  project.commit({ "new.js": "" });
  expect(await followStatus(project, "restart")).toEqual(["restart", "run", "gate"]);
  expect(await gateOf(project)).toMatchObject({
    rounds: [{ sequence: 2 }],
    restarts: [{ rounds: ["01-candidate"], open_findings: 1 }],
  });
  expect(project.exists(`${SERIES}/01-candidate/round.json`)).toBe(true);
});

test("going back to a commit that was reviewed before", async () => {
  const project = makeProject();
  await runRoundIn(project);
  project.commit({ "more.js": "" });
  await runRoundIn(project);
  project.git("reset", "--quiet", "--hard", "HEAD~");
  expect(await followStatus(project)).toEqual(["run", "gate"]);
});

test("dropping the fix commit does not pass, even if the reviewers miss the bug this time", async () => {
  const project = await finishedBranch();
  project.git("reset", "--quiet", "--hard", "HEAD~");
  project.configure({ reviewers: [reviewer("a", { findings: [] })] });
  await runRoundIn(project);
  expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("does not contain")]);
});

test("criteria that were renamed", async () => {
  const project = makeProject({ base: { "SPEC.md": "- AC-1 adds\n" } });
  await runRoundIn(project, { criteria: ["SPEC.md"] });
  project.commit({ "SPEC.md": null, "docs/spec.md": "- AC-1 adds\n" });
  expect(await followStatus(project)).toEqual(["run", "gate"]);
});

test("a rerun that an edited document turns into a round too many", async () => {
  const project = makeProject({
    base: { "SPEC.md": "- AC-1 adds\n", ".jaekit/spar.toml": "caps.code = 1\n" },
    reviewers: [reviewer("a", { print: "no" })],
  });
  await runRoundIn(project, { criteria: ["SPEC.md"] });
  project.write({ "SPEC.md": "- AC-1 adds numbers\n" });
  project.configure({ reviewers: [reviewer("a")] });
  expect(await followStatus(project)).toEqual(["extend", "run", "gate"]);
});

test("damaged extensions cost no round", async () => {
  const project = makeProject();
  await runRoundIn(project);
  const file = project.path(`${SERIES}/extensions.jsonl`);
  project.write({ [file]: "garbage\n" });
  expect((await readCheckedStatus({}, project.host)).next).toMatchObject([{ argv: ["mv", file, `${file}.damaged`] }]);
});

test("a damaged round", async () => {
  const project = await finishedBranch();
  project.write({ [`${SERIES}/01-candidate/round.json`]: "{" });
  expect(await followStatus(project)).toEqual(["restart", "run", "gate"]);
});

test("a branch that goes into another than the default branch", async () => {
  const project = makeProject();
  project.git("switch", "--quiet", "--create", "stacked");
  project.commit({ "more.js": "" });
  const [run] = (await project.status("--base", "feature")).next;
  await project.ok(...(run?.argv.slice(1) ?? []));
  expect((await gateOf(project, { base: "feature" })).state).toBe("complete");
  expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("the merge base with main")]);
});
