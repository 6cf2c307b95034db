import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { binPath } from "../helpers/executable.ts";
import type { Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import {
  audit,
  fix,
  HOOK_SETTINGS,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  sweep,
} from "../loops/jeffy/helpers.ts";
import { codexCommand, modelRequests, useVendor } from "./harness.ts";

const STATE_FILE = ".claude/jeffy-loop.local.md";
const PROMISE = "<promise>JEFFY CONVERGED</promise>";
const FIX_COMMAND = `cat > calc.sh <<'END'\n${NEGATE_FIXED["calc.sh"]}END`;
const CONVERGED = ["AUDIT audit", "H1 done", "SWEEP done", "AUDIT audit", "EVALUATOR done", "WRAPUP converged"];

const bash = (command: string) => ({ tool: "Bash", input: { command } });

function installHook(project: Project): void {
  fs.symlinkSync(binPath("jeffy"), path.join(project.machine.bin, "jeffy"));
  project.write({ [path.join(project.machine.home, ".claude/settings.json")]: HOOK_SETTINGS });
}

async function chat(project: Project): Promise<string> {
  const args = ["-p", "Go on.", "--allowedTools", "Bash", "--output-format", "stream-json", "--verbose"];
  const running = promisify(execFile)("claude", args, { cwd: project.root, env: project.env });
  running.child.stdin?.end();
  return (await running).stdout;
}

test("the Stop hook drives claude through a run, refuses its false promise, and then releases it", async () => {
  const project = makeCalculator();
  installHook(project);
  const mock = await useVendor(project, "claude", [
    bash("jeffy start"),
    { text: "Started." },
    { text: `${JSON.stringify(audit([LOST_SIGN]).answer)}\n${PROMISE}` },
    bash(FIX_COMMAND),
    { json: fix({}).answer },
    { json: sweep("calc").answer },
    { json: audit().answer },
    { text: PROMISE },
  ]);
  const stream = await chat(project);
  const requests = modelRequests(mock);
  expect(requests).toHaveLength(8);
  expect(requests[3]).toContain("Your claim of the close is refused");
  expect(journalled(project)).toEqual(CONVERGED);
  expect(project.exists(STATE_FILE)).toBe(false);
  expect(stream).toContain("Converged: the audit is clean");
});

test("another chat in the same project is left alone", async () => {
  const project = makeCalculator();
  installHook(project);
  project.env.CLAUDE_CODE_SESSION_ID = "the-first-chat";
  expect((await jeffy(project, "start")).exitCode).toBe(0);
  delete project.env.CLAUDE_CODE_SESSION_ID;
  const before = project.read(STATE_FILE);
  const mock = await useVendor(project, "claude", [{ text: "Hello." }]);
  await chat(project);
  expect([modelRequests(mock).length, project.read(STATE_FILE)]).toEqual([1, before]);
});

test.each([
  ["claude", bash(FIX_COMMAND)],
  ["codex", codexCommand(FIX_COMMAND)],
  ["gemini", { tool: "run_shell_command", input: { command: FIX_COMMAND } }],
] as const)("%s converges as the default driver's implementer", async (preset, edit) => {
  const project = makeCalculator();
  installHook(project);
  project.configure({ reviewers: [reviewer("a")], implementers: [{ preset }] });
  // Vendors are handed the strict schema, in which every key is required.
  const lists = { lessons: [], proposals: [], findings: [] };
  const answer = (given: unknown) => ({ json: { ...lists, ...(given as object) } });
  await useVendor(project, preset, [
    answer(audit([{ ...LOST_SIGN, consequence: "" }]).answer),
    edit,
    ...[fix({}), sweep("calc"), audit()].map((move) => answer(move.answer)),
  ]);
  expect(await jeffy(project)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Cost: 5 calls, .*unknown.*, \d+ tokens/),
  });
  expect(journalled(project)).toEqual(CONVERGED);
});
