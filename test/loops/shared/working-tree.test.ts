import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { restoreFiles } from "../../../src/git/checkpoint.ts";
import { openRepository, withSignal } from "../../../src/git/repository.ts";
import { openTaskWorktree } from "../../../src/git/task-worktrees.ts";
import { cancelRun } from "../../../src/loops/jeffy/inspect.ts";
import { checkLaunch } from "../../../src/loops/jeffy/launch/checks.ts";
import { launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { lockProject } from "../../../src/loops/jeffy/memory.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { readTasks } from "../../../src/loops/jeffy/state/backlog.ts";
import { LOOP_STATE } from "../../../src/loops/jeffy/state/paths.ts";
import { tryLockWorkingTree, withLockOrRefuse } from "../../../src/loops/shared/working-tree.ts";
import { tryLock } from "../../../src/support/lock.ts";
import { identifyProcess, isProcessAlive } from "../../../src/support/process-identity.ts";
import { waitUntil } from "../../helpers/executable.ts";
import { audit, LOST_SIGN, REQUEST, script } from "../jeffy/helpers.ts";
import { Loop } from "../persist/harness.ts";

const MEET = "echo done > AC-1.txt";
const UNTIL_RELEASED = 'touch "$CONTROL/started"; until [ -e "$CONTROL/released" ]; do sleep 0.02; done';
const HALF_DONE = `echo half > half.txt; ${UNTIL_RELEASED}`;

function hasStarted({ project, control }: Loop): Promise<void> {
  return waitUntil(() => project.exists(`${control}/started`));
}

/** A hook that does not end while the test runs. Returns a function that waits for it, and gives its process. */
function hangIn(loop: Loop, hook: string): () => Promise<string> {
  loop.hook(
    hook,
    'echo $$ > "$CONTROL/pid"; mv "$CONTROL/pid" "$CONTROL/started"; while [ -d "$CONTROL" ]; do sleep 1; done',
  );
  return async () => {
    await hasStarted(loop);
    return identifyProcess(Number(loop.project.read(`${loop.control}/started`)));
  };
}

test("jeffy is refused while persist is running, at the root or below it", async () => {
  const loop = new Loop({ steps: [`${HALF_DONE}; ${MEET}`], files: { "lib/a.txt": "" } });
  const running = loop.run();
  await hasStarted(loop);
  const starts = [
    loop.project.start([], { executable: "jeffy" }),
    loop.project.start(["start", "--yes"], { executable: "jeffy", cwd: "lib" }),
  ];
  const results = await Promise.all(starts.map(({ finished }) => finished));
  loop.set("released");
  const refused = { exitCode: 65, stderr: expect.stringContaining(`this working tree, as process ${process.pid}`) };
  expect(results).toMatchObject([refused, refused]);
  expect(await running).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "half.txt"] });
});

test("persist is refused while jeffy is running", async () => {
  const loop = new Loop({ steps: [HALF_DONE] });
  const { child, finished } = loop.project.start(["--yes"], { executable: "jeffy" });
  await hasStarted(loop);
  await expect(loop.run()).rejects.toThrow(/(under way|already running) in this working tree/);
  child.kill("SIGTERM");
  await finished;
  expect(loop.project.git("ls-files", "half.txt")).toBe("");
});

test.each([".", "lib"])("a chat's jeffy run in %s keeps other loops out until it is cancelled", async (folder) => {
  const loop = new Loop({ steps: [MEET], files: { "lib/a.txt": "", "web/a.txt": "" } });
  const { project } = loop;
  project.env.CLAUDE_CODE_SESSION_ID = "chat";
  const host = { ...project.host, cwd: project.path(folder) };
  const run = await launch(await openProject(host), { ...REQUEST, isHookDriven: true }, host);
  project.commit();
  await expect(loop.run()).rejects.toThrow("A jeffy run is under way in this working tree");
  const beside = await openProject({ ...host, cwd: project.path("web") });
  await expect(checkLaunch(beside, REQUEST, host)).rejects.toThrow("A jeffy run is under way in this working tree");

  await cancelRun(run.project, run.state, host);
  expect(await loop.run()).toMatchObject({ outcome: "done" });
});

test("a loop in one worktree does not keep a loop out of another", async () => {
  const { project } = new Loop({ steps: [] });
  project.git("worktree", "add", "--quiet", project.outside("linked"));
  const main = await openRepository(project.host);
  const linked = await openRepository(project.host, project.outside("linked"));
  await withLockOrRefuse(tryLockWorkingTree(main), async () => {
    expect(await withLockOrRefuse(tryLockWorkingTree(linked), async () => "ran")).toBe("ran");
    expect(tryLockWorkingTree(main)).toEqual({ holder: process.pid });
  });
});

test.each(["pre-commit", "post-commit"])("--max-time ends a %s hook, and the work can be resumed", async (name) => {
  const loop = new Loop({ steps: [MEET] });
  const findHook = hangIn(loop, name);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const running = loop.run({ maxSeconds: 600 });
  const hook = await findHook();
  vi.advanceTimersByTime(600_000);
  vi.useRealTimers();

  expect(await running).toMatchObject({ outcome: "stopped", ending: "time", gate: { state: expect.any(String) } });
  expect([isProcessAlive(hook), loop.project.read("AC-1.txt")]).toEqual([false, "done\n"]);
  loop.hook(name, "");
  expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
  expect([loop.prompts.length, loop.subjects]).toEqual([1, ["feat: implement AC-1"]]);
});

test("SIGTERM ends jeffy's commit hook, and the iteration stays on record with no task about the hook", async () => {
  const loop = new Loop({ steps: [] });
  const { project } = loop;
  script(project, [audit([LOST_SIGN], { verify_command: "" })]);
  const findHook = hangIn(loop, "pre-commit");
  const { child, finished } = project.start([], { executable: "jeffy" });
  const hook = await findHook();
  child.kill("SIGTERM");

  expect([(await finished).exitCode, isProcessAlive(hook), project.exists(LOOP_STATE)]).toEqual([143, false, false]);
  expect(readTasks(project.read("BACKLOG.md")).map(({ title }) => title)).toEqual([LOST_SIGN.title]);
});

test("a restore is finished although the signal has fired and git itself was interrupted", async () => {
  const loop = new Loop({ steps: [] });
  const { project, control } = loop;
  project.write({ "SPEC.md": "edited\n", "new.txt": "" });
  loop.hook(
    "post-index-change",
    '[ "$1" = 0 ] || [ -e "$CONTROL/killed" ] || { touch "$CONTROL/killed"; kill -INT $PPID; }',
  );
  await restoreFiles(withSignal(await openRepository(project.host), AbortSignal.abort()), "HEAD");
  expect([fs.existsSync(`${control}/killed`), project.git("status", "--porcelain")]).toEqual([true, ""]);
});

test("jeffy's lock is taken while a run of 0.1.0 holds the project's own", async () => {
  const project = await openProject(new Loop({ steps: [] }).project.host);
  await withLockOrRefuse(tryLock(`${project.privateFolder}/lock`), async () =>
    expect(lockProject(project)).toEqual({ holder: process.pid }),
  );
  expect(await withLockOrRefuse(lockProject(project), async () => "ran")).toBe("ran");
});

test("a task's worktree that was cancelled half made is made afresh", async () => {
  const loop = new Loop({ steps: [] });
  const findHook = hangIn(loop, "post-checkout");
  const [stop, folder] = [new AbortController(), loop.project.outside("task")];
  const opening = openTaskWorktree(await openRepository({ ...loop.project.host, signal: stop.signal }), folder, "HEAD");
  await findHook();
  stop.abort();
  await expect(opening).rejects.toThrow();
  expect(loop.project.exists(folder)).toBe(false);
});
