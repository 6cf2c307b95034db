import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { type HookEvent, handleHook } from "../../../src/loops/watch/hooks.ts";
import { stateFolderOf } from "../../../src/loops/watch/state/folder.ts";
import { formatStatusLine, readStatus } from "../../../src/loops/watch/state/status.ts";
import { asArray, asObject, type JsonObject } from "../../../src/support/json.ts";
import { fixturePath } from "../../helpers/reviewers.ts";
import { type Desk, makeDesk, numberedLines } from "./desk.ts";

/** Claude Code's captured input, moved into the desk's working tree. */
function captured(name: string, { project }: Desk): JsonObject[] {
  const text = fs.readFileSync(fixturePath(`streams/claude-integration/${name}.jsonl`), "utf8");
  return text
    .replaceAll('"/workspace', `"${project.root}`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function hookInput(desk: Desk, event: HookEvent, fields: JsonObject): JsonObject {
  return { ...captured("stop-hook-stdin", desk)[0], hook_event_name: event, ...fields };
}

function send(desk: Desk, event: HookEvent, fields: JsonObject = {}): void {
  handleHook(event, hookInput(desk, event, fields), { cwd: "/", now: desk.now() });
}

function agentWrites(desk: Desk, file: string, content: string): void {
  desk.project.write({ [file]: content });
  const tool_input = { file_path: desk.project.path(file), content };
  send(desk, "PostToolUse", { tool_name: "Write", tool_input, tool_response: { type: "create", structuredPatch: [] } });
}

test("chat holds back even a commit, but the prompt that wakes jarvis is no chat", async () => {
  const desk = makeDesk({}, "");
  await desk.tick();
  desk.project.commit({ "a.js": "one\n" });
  send(desk, "UserPromptSubmit", { prompt: "Why did jarvis say that?" });
  expect(await desk.tick()).toMatchObject({
    action: "deferred",
    trigger: "commit",
    chatting: true,
    notes: [expect.stringContaining("chat")],
  });
  expect(await desk.jarvis("tick")).toMatchObject({ exitCode: 0, stdout: "" });
  desk.advance(90);
  for (const prompt of ["/spar:jarvis strength=high", "/loop 4m /jarvis", "Run `jarvis tick --json`"])
    send(desk, "UserPromptSubmit", { prompt });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit", chatting: false });
});

test("the mirror speaks once, and again only after hand-written lines led or the work was gone", async () => {
  const desk = makeDesk({}, "debounce=0");
  const mirror = async () => (await desk.tick()).mirror;
  desk.project.write({ "unreported.js": numberedLines(30, "unreported") });
  expect(await mirror()).toBeUndefined();
  desk.project.write({ "unreported.js": null });
  agentWrites(desk, "a.js", numberedLines(19, "a"));
  expect(await mirror()).toBeUndefined();
  desk.project.write({ "hand.js": "mine\n\n" });
  expect(await mirror()).toEqual({ agent_lines: 19, new_lines: 20 });
  agentWrites(desk, "b.js", numberedLines(5, "b"));
  expect(await mirror()).toBeUndefined();
  desk.settings = "debounce=1h";
  desk.project.write({ "hand.js": numberedLines(24, "hand") });
  expect(await mirror()).toBeUndefined();
  agentWrites(desk, "c.js", "one more\n");
  expect(await mirror()).toEqual({ agent_lines: 25, new_lines: 49 });
  desk.project.git("clean", "--force");
  await desk.tick();
  agentWrites(desk, "d.js", numberedLines(20, "d"));
  desk.settings = "debounce=1h mirror=off";
  expect(await mirror()).toBeUndefined();
  desk.settings = "debounce=1h";
  expect((await desk.jarvis("tick", "debounce=1h")).stdout).toMatch(/^🪞 An agent wrote 20 of your 20 new lines/m);
});

test("the captured Edit and Write count as the agent's, and its Read does not", async () => {
  const desk = makeDesk({ "head/a.js": "export const add = (a, b) => a - b;\n" }, "");
  await desk.tick();
  const lines = captured("transcript-excerpt", desk);
  const calls = lines
    .flatMap((line) => asArray(asObject(line.message).content).map(asObject))
    .filter(({ type }) => type === "tool_use");
  const results = lines.flatMap((line) => line.toolUseResult ?? []);
  for (const [index, { name, input }] of calls.entries()) {
    const event = hookInput(desk, "PostToolUse", { tool_name: name, tool_input: input, tool_response: results[index] });
    expect(await desk.start(["hook", "PostToolUse"], JSON.stringify(event)).finished).toEqual({
      exitCode: 0,
      stdout: "",
      stderr: "",
    });
  }
  desk.project.write({ "head/a.js": "export const add = (a, b) => a + b;\n", "new.txt": "hi\n" });
  agentWrites(desk, "rest.js", numberedLines(18));
  agentWrites(desk, "../outside.js", "mine\n");
  desk.project.write({ "hand.js": "mine\n" });
  expect((await desk.tick()).mirror).toEqual({ agent_lines: 20, new_lines: 21 });
});

test("Stop flags a host's loop as stopped unless a cron will wake jarvis, and leaves a resident watcher alone", async () => {
  const desk = makeDesk();
  const isStopped = () => desk.project.exists(".jarvis/stopped");
  await desk.tick();
  send(desk, "Stop");
  expect(isStopped()).toBe(true);
  send(desk, "Stop", { session_crons: [{ prompt: "/spar:jarvis" }] });
  expect(isStopped()).toBe(false);
  send(desk, "StopFailure", { session_crons: [{ prompt: "check the deploy" }] });
  expect(isStopped()).toBe(true);
  await desk.tick({ isResident: true });
  send(desk, "Stop");
  expect(isStopped()).toBe(false);
});

test("where jarvis never woke, or the input is not JSON, hooks and the status line do nothing", async () => {
  const desk = makeDesk();
  const before = desk.project.fingerprint();
  send(desk, "UserPromptSubmit", { prompt: "Hello" });
  send(desk, "Stop");
  send(desk, "PostToolUse", { tool_name: "Write", tool_input: { file_path: desk.project.path("a.js"), content: "a" } });
  for (const args of [["hook", "stop-failure"], ["statusline"]]) {
    expect(await desk.start(args, "{").finished).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  }
  expect(await desk.jarvis("hook", "Lunch")).toMatchObject({
    exitCode: 64,
    stderr: expect.stringContaining("PostToolUse"),
  });
  expect(desk.project.fingerprint()).toEqual(before);
});

test("the status line is about workspace.current_dir, else cwd, else its own folder", async () => {
  const desk = makeDesk({ "deep/a.js": "" });
  await desk.tick();
  const [sample] = captured("statusline-stdin", desk);
  const lineFor = async (input: object, cwd: string) =>
    (await desk.project.start(["statusline"], { executable: "jarvis", input: JSON.stringify(input), cwd }).finished)
      .stdout;
  const watching = expect.stringMatching(/^🤖 JARVIS watching · next wake in \dm · medium\n$/);
  expect(await lineFor({ ...sample, cwd: desk.project.machine.home }, "..")).toEqual(watching);
  expect(await lineFor({ cwd: desk.project.path("deep") }, "..")).toEqual(watching);
  expect(await lineFor({}, ".")).toEqual(watching);
  expect(await lineFor({ cwd: desk.project.machine.home }, ".")).toBe("");
});

test("the status line says that the reviewer is failing, until a review completes", async () => {
  const desk = makeDesk();
  desk.script({ exitCode: 3, print: "" });
  desk.project.write({ "a.js": "one\n" });
  await desk.tick();
  expect(await desk.tick({ isResident: true })).toMatchObject({ action: "deferred" });
  expect((await desk.jarvis("statusline")).stdout).toContain("JARVIS last review failed · next wake in 8m");
  desk.script({});
  await desk.tick();
  expect((await desk.jarvis("statusline")).stdout).toContain("JARVIS watching");
});

test("every state of the status line", () => {
  const { project } = makeDesk();
  const dead = spawnSync(process.execPath, ["--version"]).pid;
  const lineFor = (status: string) => {
    project.write({ ".jarvis/status": status });
    return formatStatusLine(readStatus(stateFolderOf(project.root)), 10_000).replace("🤖 JARVIS ", "");
  };
  const expected = {
    "state=watching next_wake=10180 interval=active strength=high plan=2/5 tick=1":
      "watching · next wake in 3m · high · plan 2/5",
    [`state=watching next_wake=10045 pid=${process.pid}`]: "watching · next wake in 45s",
    [`state=watching next_wake=10045 strength=low pid=${dead}`]: "stopped · low",
    [`state=reviewing next_wake=1 review_pid=${process.pid}`]: "reviewing",
    [`state=reviewing next_wake=9990 review_pid=${dead}`]: "checking",
    "state=watching next_wake=9880": "checking",
    "state=watching next_wake=10480 failures=3": "last 3 reviews failed · next wake in 8m",
    "state=watching next_wake=9990 failures=1": "last review failed",
    "state=watching next_wake=9879": "stalled for 2m · resume with: jarvis watch",
    "state=watching next_wake=6100": "stalled for 1h 5m · resume with: jarvis watch",
    "next_wake=x strength=\x1b[2J plan=0/0": "stalled · resume with: jarvis watch",
  };
  expect(Object.keys(expected).map(lineFor)).toEqual(Object.values(expected));
  project.write({ ".jarvis/stopped": "" });
  expect(lineFor("state=reviewing")).toBe("stopped");
});
