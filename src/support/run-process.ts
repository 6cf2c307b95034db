import fs from "node:fs";
import { signalGroup } from "./end-processes.ts";
import { PRIVATE_FILE } from "./files.ts";
import { followLines } from "./follow-lines.ts";
import type { Environment } from "./host.ts";
import { MEGABYTE } from "./wording.ts";

export const MAX_OUTPUT_BYTES = 256 * MEGABYTE;
// A vendor's last event holds a result of up to 16 MB twice over: as text and as an object.
const MAX_LINE_BYTES = 36 * MEGABYTE;
const POLL_MS = 20;
const GRACE_MS = 1500;

export interface ProcessRequest {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** Standard input is empty without it. */
  stdinFile?: string;
  /** Output goes to files, not pipes: it costs no memory, and gemini can exit before a pipe has drained. */
  stdoutFile: string;
  /** May be the same as `stdoutFile`, to keep both in the order written. */
  stderrFile: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  onSpawn?(pid: number): void;
  onStdoutLine?(line: string): void;
  onStderrLine?(line: string): void;
}

type StopReason = "timed-out" | "aborted" | "too-much-output";

export type ProcessEnd =
  | { kind: "exited"; exitCode: number }
  | { kind: "killed"; signal: string }
  | { kind: "not-started"; reason: string }
  | { kind: StopReason };

/**
 * Runs a program in its own process group, and leaves none of that group behind.
 * Without a sandbox, a process that leaves the group can survive, and so does the program if we get SIGKILL.
 */
export async function runProcess(request: ProcessRequest): Promise<ProcessEnd> {
  if (request.signal.aborted) return { kind: "aborted" };
  for (const file of [request.stdoutFile, request.stderrFile]) fs.writeFileSync(file, "", { mode: PRIVATE_FILE });
  const stdin = fs.openSync(request.stdinFile ?? "/dev/null", "r");
  const stdout = fs.openSync(request.stdoutFile, "a+");
  const stderr = fs.openSync(request.stderrFile, "a+");
  try {
    return await supervise(request, [stdin, stdout, stderr]);
  } finally {
    for (const descriptor of [stdin, stdout, stderr]) fs.closeSync(descriptor);
  }
}

async function supervise(request: ProcessRequest, stdio: [number, number, number]): Promise<ProcessEnd> {
  const { pid, ended } = await start(request, stdio);
  if (pid === undefined) return ended;
  const deadline = performance.now() + request.timeoutSeconds * 1000;
  const output = watchOutput(request, stdio);
  let end: ProcessEnd | undefined;
  let wake = () => {};
  void ended.then((result) => {
    end = result;
    signalGroup(pid, "SIGKILL");
    wake();
  });
  try {
    request.onSpawn?.(pid);
    for (;;) {
      const hadEnded = end;
      const hasMore = output.readMore();
      if (hadEnded && !hasMore) output.finish();
      if (output.isTooLarge()) return { kind: "too-much-output" };
      if (hadEnded && !hasMore) return hadEnded;
      if (request.signal.aborted) return { kind: "aborted" };
      if (!hadEnded && performance.now() > deadline) return { kind: "timed-out" };
      // Not a race with `ended`, which would hold on to every turn's promise until the program exits.
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (hasMore) setImmediate(resolve);
        else setTimeout(resolve, POLL_MS);
      });
    }
  } finally {
    if (!end) await stopGroup(pid, ended, output.isTooLarge() ? 0 : GRACE_MS);
  }
}

async function start({ argv, cwd, env }: ProcessRequest, stdio: [number, number, number]) {
  // Loaded here so that commands which start no process do not pay for it.
  const { execa } = await import("execa");
  const [program = "", ...args] = argv;
  // execa hands any open descriptor to the child, although its types stop at 9.
  const descriptors = stdio as [3, 4, 5];
  const child = execa(program, args, { cwd, env, extendEnv: false, stdio: descriptors, detached: true, reject: false });
  const ended = child.then(({ exitCode, signal, originalMessage }): ProcessEnd => {
    if (exitCode !== undefined) return { kind: "exited", exitCode };
    return signal ? { kind: "killed", signal } : { kind: "not-started", reason: originalMessage ?? "unknown error" };
  });
  return { pid: child.pid, ended };
}

function watchOutput({ onStdoutLine, onStderrLine }: ProcessRequest, [, stdout, stderr]: [number, number, number]) {
  let hasOverlongLine = false;
  const follow = (descriptor: number, onLine?: (line: string) => void) => {
    const onOverlongLine = () => {
      hasOverlongLine = true;
    };
    return onLine ? [followLines(descriptor, { maxLineBytes: MAX_LINE_BYTES, onLine, onOverlongLine })] : [];
  };
  const followers = [...follow(stdout, onStdoutLine), ...follow(stderr, onStderrLine)];
  return {
    readMore: () => followers.map((follower) => follower.readMore()).includes(true),
    finish() {
      for (const follower of followers) follower.finish();
    },
    isTooLarge: () => hasOverlongLine || fs.fstatSync(stdout).size + fs.fstatSync(stderr).size > MAX_OUTPUT_BYTES,
  };
}

async function stopGroup(pid: number, ended: Promise<unknown>, graceMs: number): Promise<void> {
  signalGroup(pid, "SIGTERM");
  const timer = setTimeout(() => signalGroup(pid, "SIGKILL"), graceMs);
  await ended;
  clearTimeout(timer);
}
