import fs from "node:fs";
import { expect, test } from "vitest";
import { onStop } from "../../../src/loops/jeffy/hook.ts";
import { type LaunchRequest, launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { readLoopState } from "../../../src/loops/jeffy/state/loop-state.ts";
import { LOOP_STATE } from "../../../src/loops/jeffy/state/paths.ts";
import type { Project } from "../../helpers/project.ts";
import {
  audit,
  fix,
  HOOK_SETTINGS,
  jeffy,
  journalled,
  LOST_SIGN,
  type Move,
  makeCalculator,
  NEGATE_FIXED,
  REQUEST,
  sweep,
} from "./helpers.ts";

const PROMISE = "<promise>JEFFY CONVERGED</promise>";

async function startChat(request: Partial<LaunchRequest> = {}): Promise<Project> {
  const project = makeCalculator();
  project.env.CLAUDE_CODE_SESSION_ID = "chat";
  await launch(await openProject(project.host), { ...REQUEST, isHookDriven: true, ...request }, project.host);
  return project;
}

/** Makes a move in the chat, and returns the next prompt or `ended: ` and what the user is told. */
async function endTurn(project: Project, { write = {}, answer = "" }: Move = {}, more = ""): Promise<string> {
  project.write(write);
  const lastMessage = `${typeof answer === "string" ? answer : `Done.\n\`\`\`json\n${JSON.stringify(answer)}\n\`\`\``}${more}`;
  const reply = await onStop(
    { sessionId: "chat", lastMessage, transcriptPath: project.outside("transcript") },
    project.host,
  );
  return reply && "reason" in reply ? reply.reason : `ended: ${reply?.systemMessage}`;
}

test("a chat is fed step after step, a false promise is refused with the reason, and a true one ends the run", async () => {
  const project = await startChat();
  expect(await endTurn(project)).toMatch(/^You are doing one iteration.*## Step: audit.*Iteration 1\/10/s);
  expect(await endTurn(project, audit([LOST_SIGN]), PROMISE)).toMatch(
    /## Step: task.*refused\. It cannot close because tasks are open: H1; rows are not swept/s,
  );
  expect(readLoopState(project.root)?.iteration).toBe(2);
  expect(await endTurn(project, fix(NEGATE_FIXED))).not.toContain("refused");
  await endTurn(project, sweep("calc"));
  expect(await endTurn(project, audit())).toContain(PROMISE);
  expect(await endTurn(project, { answer: PROMISE })).toMatch(/^ended: jeffy\nConverged/);
  expect(journalled(project)).toEqual([
    "AUDIT audit",
    "H1 done",
    "SWEEP done",
    "AUDIT audit",
    "EVALUATOR done",
    "WRAPUP converged",
  ]);
  expect(project.exists(LOOP_STATE)).toBe(false);
});

test("a change slipped in with the promise is salvaged and audited, and the state file cannot turn the run into a hunt", async () => {
  const project = await startChat();
  for (const move of [{}, audit(), sweep("calc")]) await endTurn(project, move);
  const write = { "greet.sh": "", [LOOP_STATE]: project.read(LOOP_STATE).replace("focus:", "mode: highs\nfocus:") };
  expect(await endTurn(project, { write, answer: PROMISE })).toMatch(
    /## Step: audit.*refused.*no full audit.*evaluator/s,
  );
  expect(journalled(project).at(-1)).toBe("SALVAGE salvage");
});

test("a hunt asks for its own promise, and --max-context advises wrapping up", async () => {
  const project = await startChat({ mode: "High-hunt", maxContextGrowth: 3 });
  const grow = (bytes: number) => ({ write: { [project.outside("transcript")]: "x".repeat(bytes) } });
  await endTurn(project, grow(10));
  expect(await endTurn(project, grow(29))).not.toContain("wrap up");
  expect(await endTurn(project, grow(30))).toMatch(/3\.0 times its first size.*wrap up/);
  expect(await endTurn(project, audit())).toContain("<promise>JEFFY HUNT COMPLETE</promise>");
  expect(await endTurn(project, { answer: "Forgot it." })).toMatch(/^ended: jeffy\nHunted/);
});

test.each<[string, (state: string) => string, RegExp]>([
  ["a missing prompt", (state) => state.replace("prompt.md", "gone.md"), /prompt_path is missing/],
  ["a damaged state file", (state) => state.replace("max_iterations: 10", "max_iterations: many"), /damaged/],
  [
    "the time limit",
    (state) =>
      state.replace(/^started_at: \d{4}/m, "started_at: 2001").replace("clock_seconds: 0", "clock_seconds: 60"),
    /past --max-time.*Iterations: 0 of 10/s,
  ],
])("%s ends the run, and says why", async (_, edit, why) => {
  const project = await startChat();
  expect(await endTurn(project, { write: { [LOOP_STATE]: edit(project.read(LOOP_STATE)) } })).toMatch(why);
  expect(project.exists(LOOP_STATE)).toBe(false);
});

test.each([
  ["the original loop's", "", undefined],
  ["a forgotten run's", "run_id: other\n", { systemMessage: expect.stringContaining("leaves it alone") }],
])("%s state file is left alone, even in its own chat", async (_, runId, reply) => {
  const project = await startChat();
  const state = `---\nsession_id: chat\n${runId}iteration: 3\nmax_iterations: 8\n---\n`;
  project.write({ [LOOP_STATE]: state });
  const before = project.fingerprint();
  expect(await onStop({ sessionId: "chat", lastMessage: PROMISE, transcriptPath: "" }, project.host)).toEqual(reply);
  expect(project.fingerprint()).toEqual(before);
});

test("the executable answers its own chat from any folder, and is silent in all others", async () => {
  const project = makeCalculator({ "lib/x": "", ".claude/settings.json": HOOK_SETTINGS });
  Object.assign(project.env, { CLAUDE_CODE_SESSION_ID: "chat", CLAUDE_PROJECT_DIR: project.root });
  const stop = (input: string) => project.start(["hook", "stop"], { executable: "jeffy", cwd: "lib", input }).finished;
  const silent = { exitCode: 0, stdout: "", stderr: "" };
  expect(await stop('{"session_id":"chat"}')).toEqual(silent);
  expect(await jeffy(project, "start", "7", "the", "parser", "--max-time", "1h")).toMatchObject({ exitCode: 0 });
  expect(project.read(LOOP_STATE)).toMatch(
    /^---\nsession_id: chat\n.*max_iterations: 7\n.*focus: the parser\n.*max_wall_clock_seconds: 3600\n/s,
  );
  const before = project.fingerprint();
  for (const input of ['{"session_id":"other"}', "not JSON"]) expect(await stop(input)).toEqual(silent);
  expect(project.fingerprint()).toEqual(before);
  expect(JSON.parse((await stop('{"session_id":"chat"}')).stdout)).toEqual({
    decision: "block",
    reason: expect.stringContaining("Iteration 1/7"),
  });
  expect((await jeffy(project, "status")).stdout).toMatch(/^A run holds this project: owner chat, .*iteration 1\/7/);
  fs.rmSync(project.path(LOOP_STATE));
  expect(await stop('{"session_id":"chat"}')).toEqual(silent);
});
