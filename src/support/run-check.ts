import path from "node:path";
import { findExecutable } from "./executable.ts";
import { readFileEnd } from "./files.ts";
import { type Host, withoutGitVariables } from "./host.ts";
import { type ProcessEnd, runProcess } from "./run-process.ts";
import { recordableOutput } from "./secrets.ts";
import { withTempFolder } from "./temp-folder.ts";
import { MEGABYTE } from "./wording.ts";

// What a shell exits with when it cannot find or execute a program.
const CANNOT_START = [126, 127];
// npm, make, cargo and python exit as if a test had failed when they do not know what they were asked to run.
const NO_SUCH_TASK =
  /Missing script: |no test specified|No rule to make target(?!.*needed by)|no test target named|^Unknown command: "|^error: no such command: |python[\d.]*: No module named /m;

export interface CheckRequest {
  /** A shell line that the user gave or approved, such as `npm test`. */
  command: string;
  cwd: string;
  timeoutSeconds: number;
  onSpawn?(pid: number): void;
}

export interface CheckResult {
  /** Only `failed` says that the check ran and found something wrong. */
  outcome: "passed" | "failed" | "timed-out" | "could-not-run";
  exitCode?: number;
  /** The end of stdout and stderr together, without colours and secrets. */
  output: string;
  seconds: number;
}

/** Runs a project's check with the user's rights. It throws if the user interrupts it. */
export function runCheck(
  { command, cwd, timeoutSeconds, onSpawn }: CheckRequest,
  { env, signal }: Host,
): Promise<CheckResult> {
  return withTempFolder(async (folder) => {
    const file = path.join(folder, "output");
    const argv = [findExecutable("bash", env) ?? "/bin/sh", "-c", command];
    const startedAt = performance.now();
    const end = await runProcess({
      argv,
      cwd,
      env: { ...withoutGitVariables(env), PWD: cwd },
      stdoutFile: file,
      stderrFile: file,
      timeoutSeconds,
      signal,
      onSpawn,
    });
    signal.throwIfAborted();
    return {
      outcome: outcomeOf(end),
      exitCode: end.kind === "exited" ? end.exitCode : undefined,
      output: await recordableOutput(readFileEnd(file, MEGABYTE), env, cwd),
      seconds: (performance.now() - startedAt) / 1000,
    };
  });
}

/** Whether a check has come to no verdict on the code: it did not start, or did not end. */
export function didNotRun({ outcome, output }: CheckResult): boolean {
  return outcome === "failed" ? NO_SUCH_TASK.test(output) : outcome !== "passed";
}

function outcomeOf(end: ProcessEnd): CheckResult["outcome"] {
  if (end.kind === "timed-out") return "timed-out";
  if (end.kind !== "exited" || CANNOT_START.includes(end.exitCode)) return "could-not-run";
  return end.exitCode === 0 ? "passed" : "failed";
}
