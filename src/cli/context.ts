import { setMaxListeners } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { addAbortSignal } from "node:stream";
import type { Host } from "../support/host.ts";
import { readStream } from "../support/text-file.ts";
import { createOutput, type Output, styled } from "./terminal.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** What a command may use of the process. Results go to `stdout`, progress to `stderr`. */
export interface Context {
  host: Host;
  stdout: Output;
  stderr: Output;
  /** The arguments as they were typed. */
  argv: readonly string[];
  /** A person can be asked questions. */
  isInteractive: boolean;
  readStdin(maxBytes: number): Promise<Buffer>;
  /** Throws if some of the result could not be written to the file that stdout leads to. */
  checkOutput(): void;
}

export function createContext(): Context {
  const { env, stdout, stderr } = process;
  const interruption = new AbortController();
  // Every running git call and agent listens to it.
  setMaxListeners(0, interruption.signal);
  for (const signal of STOP_SIGNALS) process.on(signal, () => interruption.abort(signal));
  // A reader that has gone, as after `| head`, must not cost a review that is under way.
  for (const stream of [stdout, stderr]) stream.on("error", () => {});
  const results = checkedStdout();
  const errors = createOutput(stderr, env);
  return {
    host: {
      cwd: process.cwd(),
      env,
      home: os.homedir(),
      signal: interruption.signal,
      notify: (message) => errors.line(styled("dim", message)),
    },
    stdout: createOutput(results.stream, env),
    stderr: errors,
    checkOutput: results.check,
    argv: process.argv.slice(2),
    get isInteractive() {
      return stdout.isTTY === true && process.stdin.isTTY === true;
    },
    readStdin: (maxBytes) =>
      readStream(addAbortSignal(interruption.signal, process.stdin), { label: "Standard input", maxBytes }),
  };
}

/** 128 plus the signal's number, if one asked us to stop. */
export function interruptionCode({ signal }: Host): number | undefined {
  const name = STOP_SIGNALS.find((each) => each === signal.reason);
  return name && 128 + os.constants.signals[name];
}

/** Node's own stream drops the rest of a write that a full disk cuts short, so a file is written to directly. */
function checkedStdout() {
  const stats = fs.fstatSync(1);
  const isFile = !process.stdout.isTTY && (stats.isFile() || stats.isCharacterDevice());
  let failure: unknown;
  function write(text: string): void {
    try {
      if (!failure) fs.writeFileSync(1, text);
    } catch (error) {
      // Thrown later, because a review or a loop that is under way has to get to its end.
      failure = error;
    }
  }
  function check(): void {
    if (failure) throw failure;
  }
  return { stream: isFile ? { write } : process.stdout, check };
}
