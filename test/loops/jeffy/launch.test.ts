import fs from "node:fs";
import { expect, test } from "vitest";
import { readRequest } from "../../../src/cli/jeffy/arguments.ts";
import { checkLaunch } from "../../../src/loops/jeffy/launch/checks.ts";
import { describeLaunch, detectContainer, type LaunchRequest, launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { findQuestions } from "../../../src/loops/jeffy/launch/questions.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { findCommandProblem } from "../../../src/loops/shared/verify.ts";
import { Refusal, UsageError } from "../../../src/support/errors.ts";
import type { Project } from "../../helpers/project.ts";
import { expectRefusal } from "../../helpers/refusal.ts";
import { audit, HOOK_SETTINGS, jeffy, journalled, makeCalculator, REQUEST, script } from "./helpers.ts";

const planWith = (command: string) => ({ "PLAN.md": `## Verify command\nCommand: ${command}\n` });

/** The message and the hint, or "accepted". */
async function refusalOf(project: Project, request: Partial<LaunchRequest> = {}): Promise<string> {
  try {
    await checkLaunch(await openProject(project.host), { ...REQUEST, ...request }, project.host);
    return "accepted";
  } catch (error) {
    if (error instanceof Refusal) return `${error.message} ${error.hint}`;
    throw error;
  }
}

async function questionsIn(project: Project, folder = "."): Promise<string> {
  const host = { ...project.host, cwd: project.path(folder) };
  const questions = await findQuestions(await openProject(host), "Improvement", host);
  return questions.map(({ text }) => text).join("\n");
}

test("arguments become a request", () => {
  expect(readRequest({}, [], false)).toEqual({ ...REQUEST, isDefaultBudget: true, limits: {} });
  expect(readRequest({ highs: true, words: ["404s", "a\nb"] }, ["--", "--force"], true)).toMatchObject({
    mode: "High-hunt",
    budget: 5,
    focus: "404s a b --force",
  });
  const limits = { "max-time": "2h", "max-iter-time": "90", "max-context": "2.5" };
  expect(readRequest({ words: ["3", "7"], ...limits }, [], false)).toMatchObject({
    budget: 3,
    focus: "7",
    maxSeconds: 7200,
    maxIterationSeconds: 90,
    maxContextGrowth: 2.5,
  });
});

test.each([
  [{ words: ["0"] }, 'budget "0"'],
  [{ words: ["-1"] }, 'budget "-1"'],
  [{ words: ["2.5"] }, 'budget "2.5"'],
  [{ words: ["enhance", "docs"] }, '"enhance"'],
  [{ words: ["5", "enhance"] }, '"enhance"'],
  [{ words: ["start", "5"], highs: true }, '"start" must come first'],
  [{ words: ["5", "start"] }, '"start" must come first'],
  [{ words: ["stauts"] }, 'no command "stauts"'],
  [{ words: ["stop"] }, 'no command "stop"'],
  [{ "max-time": "soon" }, '--max-time "soon"'],
  [{ "max-iter-time": "-5m" }, '--max-iter-time "-5m"'],
  [{ "max-context": "lots" }, '--max-context "lots"'],
])("%j is refused by name", (args, named) => {
  expect(() => readRequest(args, [], false)).toThrow(UsageError);
  expect(() => readRequest(args, [], false)).toThrow(named);
});

test("refusals reach the user with their exit codes, and write nothing", async () => {
  const project = makeCalculator();
  await expectRefusal(project, ["jeffy", "5", "enhance"], 64, '"enhance" mode is retired');
  await expectRefusal(project, ["--fast"], 64, "fast", "jeffy");
  await expectRefusal(project, ["start", "--implementer", "codex"], 64, "implementer", "jeffy");
  await expectRefusal(project, [], 65, "No implementer is installed", "jeffy");
});

test("a command that cannot tell green from red is told from one that can", async () => {
  const { host } = makeCalculator();
  const problemOf = async (command: string) => (await findCommandProblem(command, host))?.problem;
  for (const filter of ["head", "tail -n 5", "less", "more", "/bin/cat", "grep x | tail -5 2>&1 # short"])
    expect(await problemOf(`npm test 2>&1 | ${filter}`), filter).toContain("ends in a pipe");
  for (const command of [
    "cat list | xargs test",
    "grep 'a | tail' x",
    "npm test || cat log",
    "ls | catalog",
    "ls | head && npm test",
  ])
    expect(await problemOf(command), command).toBeUndefined();
});

test("each thing that would spoil a run is refused with its fix", async () => {
  const project = makeCalculator();
  expect(await refusalOf(project)).toBe("accepted");
  project.write(planWith("npm test (about 9s)"));
  expect(await refusalOf(project)).toMatch(/not valid shell.*"Command:" line/);
  project.write(planWith("npm test | tail"));
  expect(await refusalOf(project)).toContain("Remove the pipe to tail");
  project.write(planWith("none"));
  expect(await refusalOf(project, { mode: "High-hunt" })).toMatch(/"Improvement".*Leave out --highs/);
  project.write({ "PLAN.md": "## Mode\nHigh-hunt\n" });
  expect(await refusalOf(project)).toContain("Add --highs");
  project.write({ "PLAN.md": "## Mode\nEnhance\n" });
  expect(await refusalOf(project)).toMatch(/"Enhance".*Write "Improvement"/);
  project.write({ "PLAN.md": Buffer.from("caf\xe9", "latin1") });
  expect(await refusalOf(project)).toContain("PLAN.md is not UTF-8");
  project.write({ "PLAN.md": null });
  fs.symlinkSync(project.machine.home, project.path(".jeffy"));
  expect(await refusalOf(project)).toContain(".jeffy is a symbolic link");
  project.write({ ".jeffy": null, ".claude": "" });
  expect(await refusalOf(project)).toContain(".claude is not a folder");
  project.write({ ".claude": null, ".git/MERGE_HEAD": "" });
  expect(await refusalOf(project)).toMatch(/A merge is in progress.*git merge --abort/);
  project.write({ ".git/MERGE_HEAD": null, ".git/index.lock": "" });
  expect(await refusalOf(project)).toMatch(/git add failed.*index\.lock/);
  project.write({ ".git/index.lock": null });
  for (const value of ["true", "input"]) {
    project.git("config", "core.autocrlf", value);
    expect(await refusalOf(project)).toMatch(
      `is ${value}, so a revert could rewrite line endings. Run: git config core.autocrlf false`,
    );
  }
  project.git("config", "core.autocrlf", "false");
  project.git("config", "user.name", "");
  expect(await refusalOf(project)).toContain("git does not know who you are");
});

test("hook mode needs a chat and a hook, and a chat cannot start two runs", async () => {
  const project = makeCalculator();
  const request = { ...REQUEST, isHookDriven: true };
  expect(await refusalOf(project, request)).toContain("CLAUDE_CODE_SESSION_ID is not set");
  project.env.CLAUDE_CODE_SESSION_ID = "chat";
  expect(await refusalOf(project, request)).toMatch(/no Stop hook.* Run "spar install claude", and open a new chat\.$/);
  project.write({ [project.outside("plugin/hooks/hooks.json")]: HOOK_SETTINGS });
  project.env.CLAUDE_PLUGIN_ROOT = project.outside("plugin");
  expect(await refusalOf(project, request)).toBe("accepted");
  project.env.CLAUDE_PROJECT_DIR = project.machine.home;
  expect(await refusalOf(project, request)).toContain("not in this folder");
  project.env.CLAUDE_PROJECT_DIR = project.root;
  project.write({ ".claude/settings.json": '{"disableAllHooks":true}' });
  expect(await refusalOf(project, request)).toContain("hooks are turned off");
  await launch(await openProject(project.host), request, project.host);
  expect(await refusalOf(project, request)).toMatch(/under way.*this chat.*jeffy cancel/);
});

test("what needs the user's agreement is asked", async () => {
  const project = makeCalculator({ "lib/x": "" });
  project.write({ ".jeffy/metrics/old.jsonl": "{}\n" });
  expect(await questionsIn(project)).toBe("");
  expect(await questionsIn(project, "lib")).toContain("below the repository's root");
  fs.symlinkSync("calc.sh", project.path("link"));
  expect(await questionsIn(project)).toContain("Only symbolic links differ from the last commit (link)");
  project.write({ "calc.sh": "" });
  expect(await questionsIn(project)).toContain("uncommitted changes (calc.sh, link)");
  project.commit({ "lib/PLAN.md": "", "lib/BACKLOG.md": "", "lib/JOURNAL.md": "" });
  expect(await questionsIn(project)).toMatch(/^Another jeffy project .*\(lib\).*$/);
});

test("without a terminal a question is exit 5, and --yes agrees to a command once and for all", async () => {
  const project = makeCalculator(planWith("touch ../ran"));
  script(project, [audit()]);
  expect(await jeffy(project, "1")).toMatchObject({ exitCode: 5, stdout: expect.stringContaining("touch ../ran") });
  expect([project.exists("../ran"), project.exists("JOURNAL.md")]).toEqual([false, false]);
  const agreed = await jeffy(project, "1", "--yes");
  expect(agreed).toMatchObject({
    exitCode: 4,
    stdout: expect.stringMatching(/^Stopped: the iteration budget is spent/),
  });
  expect(agreed.stderr).toContain("A budget of 5 or more does better");
  expect([project.exists("../ran"), journalled(project)]).toEqual([true, ["AUDIT audit", "WRAPUP blocked"]]);
  expect(await questionsIn(project)).toBe("");
});

test("--yes does not cover another loop's state file, and cancel does", async () => {
  const project = makeCalculator();
  script(project, [audit()]);
  const state = "---\nsession_id: other\niteration: 3\nmax_iterations: 8\nstarted_at: 2026-03-02T10:00:00Z\n---\n";
  project.write({ ".claude/ralph-loop.local.md": "" });
  expect(await jeffy(project, "--yes")).toMatchObject({ exitCode: 5, stdout: expect.stringContaining("ralph-loop") });
  project.write({ ".claude/jeffy-loop.local.md": state });
  expect(await jeffy(project, "--yes")).toMatchObject({
    exitCode: 5,
    stdout: expect.stringContaining("owner other, started 2026-03-02T10:00:00Z, iteration 3/8"),
  });
  expect((await jeffy(project, "cancel")).exitCode).toBe(0);
  expect(fs.readdirSync(project.path(".claude"))).toEqual([]);
});

test("a container is recognised, and only in one is the warning left out", async () => {
  const project = makeCalculator();
  const detect = () => detectContainer({}, project.root);
  expect(detect()).toBe("unknown");
  project.write({ "proc/1/cgroup": "0::/init.scope\n" });
  expect(detect()).toBe("no");
  for (const marker of [".dockerenv", "run/.containerenv", "proc/1/cgroup"]) {
    project.write({ [marker]: "0::/kubepods/x\n" });
    expect(detect()).toBe("yes");
    project.write({ [marker]: null });
  }
  const warns = async () =>
    (await describeLaunch(await openProject(project.host), REQUEST, project.host)).some((line) =>
      line.includes("credentials"),
    );
  expect(await warns()).toBe(detectContainer({}) !== "yes");
  project.env.JEFFY_SANDBOXED = "1";
  expect(await warns()).toBe(false);
});
