import fs from "node:fs";
import { expect, test } from "vitest";
import { openRepository } from "../../../src/git/repository.ts";
import { commitWork } from "../../../src/loops/shared/working-tree.ts";
import { waitUntil } from "../../helpers/executable.ts";
import { makeProject, type Project } from "../../helpers/project.ts";
import {
  ADD_BROKEN,
  audit,
  fix,
  jeffy,
  LOST_SIGN,
  type Move,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const HUNT = { mode: "High-hunt", budget: 2 } as const;
// The implementer's script stands in for the user, whose commits do not carry its mark.
const AS_USER = "unset GIT_REFLOG_ACTION";

function keptRef(text: string): string {
  return /git show (refs\/[\w/-]+)/.exec(text)?.[1] ?? "none";
}

function isolatedBranch(project: Project): string {
  return project.git("branch", "--list", "--format=%(refname:short)", "jeffy-*");
}

test("a revert names its paths and keeps them under a ref, even those that a new rule ignores or that replaced a file", async () => {
  const project = makeCalculator();
  const shell = "echo idea > idea.txt; echo idea.txt > .gitignore; rm greet.sh; mkdir greet.sh; echo hi > greet.sh/en";
  script(project, [audit([LOST_SIGN]), { ...fix(ADD_BROKEN), shell }]);
  const { text } = await runLoop(project, HUNT);
  const ref = keptRef(text);
  expect(project.git("show", `${ref}:idea.txt`, `${ref}:greet.sh/en`)).toBe("idea\nhi");
  expect(project.read("JOURNAL.md")).toContain(
    `Changed: set aside calc.sh, greet.sh, greet.sh/en, .gitignore, idea.txt (git show ${ref})`,
  );
  expect(project.read("greet.sh")).toBe("echo Helo\n");
});

test("a commit of the user's during a turn stops the run, and nothing is reverted", async () => {
  const project = makeCalculator();
  const shell = `${AS_USER}; echo mine > mine.txt; git add mine.txt; git commit -qm mine`;
  script(project, [audit([LOST_SIGN]), { ...fix(ADD_BROKEN), shell }]);
  expect(await runLoop(project, HUNT)).toMatchObject({
    reason: "moved",
    text: expect.stringMatching(/HEAD has moved.*Cost: 2 calls/s),
  });
  expect(project.git("log", "-1", "--format=%s")).toBe("mine");
  expect(project.git("status", "--porcelain")).toBe("M calc.sh");
});

test.each([
  ["a turn", { shell: "git switch -q main" }],
  ["the verify command", fix({ "test.sh": "git switch -qf main" })],
])("git switch main during %s stops the run, and leaves main as it was", async (_, move: Move) => {
  const project = makeCalculator();
  const main = project.git("rev-parse", "main");
  project.git("switch", "--quiet", "--create", "work");
  script(project, [audit([LOST_SIGN]), move, audit()]);
  expect(await jeffy(project)).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("git switch work") });
  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([main, ""]);
  expect(prompts(project)).toHaveLength(2);
});

test.each([
  ["says that it is blocked", fix(NEGATE_FIXED, "blocked")],
  ["says that it failed", fix(NEGATE_FIXED, "failed")],
  ["crashes", { write: NEGATE_FIXED, shell: "exit 1" }],
  ["runs out of quota", { write: NEGATE_FIXED, shell: 'echo "You have hit your usage limit." >&2; exit 1' }],
])("the edits of an agent that %s are set aside although the tests pass", async (_, move: Move) => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), move]);
  const { text } = await runLoop(project, HUNT);
  expect(project.git("log", "--format=%s", "--", "calc.sh")).not.toContain("jeffy");
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("show", `${keptRef(text)}:calc.sh`)).toContain("-$1");
});

test("an isolated run is found from the user's checkout, goes on where it stopped, and frees its branch at the close", async () => {
  const project = makeCalculator();
  project.write({ "greet.sh": "echo unsaved\n" });
  script(project, [audit([LOST_SIGN])]);
  expect((await jeffy(project, "1", "--highs", "--isolate")).exitCode).toBe(4);
  const branch = isolatedBranch(project);
  expect(await jeffy(project, "status")).toMatchObject({
    stdout: expect.stringContaining(LOST_SIGN.title),
    stderr: expect.stringContaining(branch),
  });
  expect((await jeffy(project, "check")).exitCode).toBe(4);

  script(project, [fix(NEGATE_FIXED), audit()]);
  expect(await jeffy(project, "--highs", "--isolate")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`git push -u origin ${branch}`),
  });
  expect((await jeffy(project, "status")).stderr).toContain(branch);
  expect(project.git("status", "--porcelain")).toBe("M greet.sh");
  project.git("switch", "--quiet", branch);
  expect(project.read("calc.sh")).toContain("-$1");
});

test("jeffy cancel in the user's checkout ends an isolated run", async () => {
  const project = makeCalculator();
  const shell = ': > "$HOME/waiting"; until [ -e "$HOME/go" ]; do sleep 0.05; done';
  script(project, [{ ...audit([LOST_SIGN]), shell }]);
  const run = jeffy(project, "--isolate");
  await waitUntil(() => project.exists("../home/waiting"));
  const { stdout } = await jeffy(project, "cancel");
  project.write({ "../home/go": "" });
  expect(stdout).toContain("Cancelled.");
  expect((await run).stdout).toContain("Cancelled: the loop state file is gone.");
});

test("an isolated launch that is refused leaves no branch behind", async () => {
  const project = makeCalculator();
  expect((await jeffy(project, "--isolate", "--implementer", "nobody")).exitCode).toBe(65);
  expect(isolatedBranch(project)).toBe("");
});

test("a version that was only staged is kept too", async () => {
  const project = makeCalculator();
  const shell = "echo one > notes.txt; git add notes.txt; echo two > notes.txt";
  script(project, [audit([LOST_SIGN]), { ...fix(ADD_BROKEN), shell }]);
  const { stdout, stderr } = await jeffy(project, "2", "--highs");
  const ref = keptRef(stdout);
  expect(stderr).toContain(`notes.txt (git show ${ref}-staged)`);
  expect(project.git("show", `${ref}-staged:notes.txt`, `${ref}:notes.txt`)).toBe("one\ntwo");
});

test("a version that was only staged outlives a checkpoint", async () => {
  const project = makeCalculator();
  const shell = "echo one > notes.txt; git add notes.txt; echo two > notes.txt";
  script(project, [audit([LOST_SIGN]), { ...fix(NEGATE_FIXED), shell }]);
  const { stderr } = await jeffy(project, "2", "--highs");
  expect(project.git("show", `${keptRef(stderr)}:notes.txt`, "HEAD:notes.txt")).toBe("one\ntwo");
});

test.each([
  ["the user's", "pre-commit", AS_USER, "moved"],
  ["the user's", "post-commit", AS_USER, "moved"],
  ["a hook's", "post-commit", "", "hunted"],
])("%s commit during a checkpoint's %s hook", async (_, hook, who, reason) => {
  const project = makeCalculator();
  const file = project.path(`.git/hooks/${hook}`);
  project.write({ [file]: `#!/bin/sh\nrm "$0"\n${who}\ngit commit -q --allow-empty -m more\n` });
  fs.chmodSync(file, 0o755);
  script(project, [audit([LOST_SIGN]), fix(NEGATE_FIXED), audit()]);
  expect((await runLoop(project, { ...HUNT, budget: 5 })).reason).toBe(reason);
  expect(prompts(project)).toHaveLength(reason === "moved" ? 1 : 3);
});

test("a paused isolated run names its command, is not passed over unasked, and goes on in its own worktree", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), fix(NEGATE_FIXED), audit()]);
  const { stdout } = await jeffy(project, "--highs", "--isolate", "--max-calls", "1");
  expect(stdout).toContain('Run "jeffy --highs --isolate" to go on');
  const branch = isolatedBranch(project);
  expect(await jeffy(project, "--max-calls", "9")).toMatchObject({
    exitCode: 5,
    stdout: expect.stringContaining("The last run is isolated"),
  });

  const cwd = project.git("config", `branch.${branch}.spar-jeffy`);
  const resumed = project.start(["--highs", "--isolate", "--max-calls", "9"], { executable: "jeffy", cwd });
  expect((await resumed.finished).stdout).toContain("Cost: 3 of 9 calls");
  expect(isolatedBranch(project)).toBe(branch);
});

test("jeffy accept takes the proposals of an isolated run, which then carries them out", async () => {
  const project = makeCalculator();
  script(project, [audit([], { proposals: ["Add multiply"] }), sweep("calc"), fix(NEGATE_FIXED)]);
  await jeffy(project, "--isolate", "--max-calls", "1");
  expect((await jeffy(project, "accept", "1")).stdout).toMatch(/Add multiply.*"jeffy --isolate"/s);
  await jeffy(project, "--isolate", "--max-calls", "3");
  expect(prompts(project)[2]).toMatch(/M1 .*Add multiply/);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("jeffy accept acts on the checkout once the isolated branch is merged", async () => {
  const project = makeCalculator();
  script(project, [audit([], { proposals: ["Add multiply"] })]);
  await jeffy(project, "--isolate", "--max-calls", "1");
  project.git("merge", "--quiet", isolatedBranch(project));
  await jeffy(project, "accept", "1");
  expect(project.read("BACKLOG.md")).toMatch(/M1 .*Add multiply/);
});

test("jeffy accept stays with a merged worktree that the next run will go on in", async () => {
  const project = makeCalculator();
  script(project, [audit([], { proposals: ["Add multiply", "Add divide"] })]);
  await jeffy(project, "--isolate", "--max-calls", "1");
  await jeffy(project, "accept", "1");
  project.git("merge", "--quiet", isolatedBranch(project));
  expect((await jeffy(project, "accept")).stdout).not.toContain("Add multiply");
  expect((await jeffy(project)).stdout).toContain("The last run is isolated");
});

test("a version that was only staged outlives a repository's first commit", async () => {
  const project = makeProject();
  project.git("switch", "--quiet", "--orphan", "new");
  project.write({ "notes.txt": "one" });
  project.git("add", "notes.txt");
  project.write({ "notes.txt": "two" });
  await commitWork(await openRepository(project.host), "Work", project.host);
  const ref = project.git("for-each-ref", "--format=%(refname)", "refs/spar-kept");
  expect(project.git("show", `${ref}:notes.txt`, "HEAD:notes.txt")).toBe("onetwo");
});

test("a merged worktree that git cannot open leaves the user the choice of the checkout", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN])]);
  await jeffy(project, "--isolate", "--max-calls", "1");
  const branch = isolatedBranch(project);
  project.git("merge", "--quiet", branch);
  project.write({ [`${project.git("config", `branch.${branch}.spar-jeffy`)}/.git`]: "gitdir: /moved/away\n" });
  expect(await jeffy(project)).toMatchObject({ exitCode: 5, stdout: expect.stringContaining("add --yes") });
  expect(await jeffy(project, "--isolate", "--yes")).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining("git worktree repair"),
  });
  expect(prompts(project)).toHaveLength(1);
});
