// The one place that starts git. Only files of this folder import it; everything else uses their named operations.

import { spawn } from "node:child_process";
import { endProcessTree } from "../support/end-processes.ts";
import { errorCode, Refusal } from "../support/errors.ts";
import { type Environment, filterEnvironment } from "../support/host.ts";

const DEADLINE_MS = 30 * 60 * 1000;

// A hook exports GIT_DIR, GIT_INDEX_FILE and more for its own repository. These say who the user is, not where.
const KEPT_GIT_VARIABLE =
  /^GIT_(AUTHOR_|COMMITTER_|SSH|SSL_|HTTP_|ASKPASS|TERMINAL_PROMPT|EXEC_PATH|ALLOW_PROTOCOL|CEILING_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))/;

export interface GitPlace {
  root: string;
  env: Environment;
  /** Ends a running call with all that it started, such as hooks and ssh, and refuses new ones. */
  signal?: AbortSignal;
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Environment;
  /** Receives stdout as it arrives, in place of collecting it. Throwing stops git. */
  onOutput?(chunk: Buffer): void;
}

export interface GitResult {
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

export function gitEnvironment(env: Environment): Environment {
  return {
    ...filterEnvironment(env, (name) => !name.startsWith("GIT_") || KEPT_GIT_VARIABLE.test(name)),
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_OPTIONAL_LOCKS: "0",
    LC_ALL: "C",
  };
}

/** The arguments that override settings for one call. */
export function configFlags(...settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}

/** Stdout without its last line feed. Any exit code but 0 is an error. */
export async function git(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(place, args, options)).toString().replace(/\n$/, "");
}

export async function gitBytes(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const result = await tryGit(place, args, options);
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout;
}

/** For questions that git answers with exit code 1 for "no" or "none". */
export async function askGit(place: GitPlace, args: readonly string[]): Promise<string | undefined> {
  const result = await tryGit(place, args);
  if (result.exitCode === 1) return undefined;
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout.toString().replace(/\n$/, "");
}

export function tryGit(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const { root, env, signal } = place;
    signal?.throwIfAborted();
    // No process group of its own: that would cut ssh and gpg off from the terminal, where they ask for passwords.
    const child = spawn("git", args, { cwd: root, env: { ...env, ...options.env } });
    const deadline = setTimeout(() => void endProcessTree(child.pid), DEADLINE_MS);
    let cancelled: Promise<void> | undefined;
    const cancel = () => {
      cancelled = endProcessTree(child.pid).finally(() => {
        // A daemon that a hook started may still hold the pipes.
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
      });
    };
    signal?.addEventListener("abort", cancel);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    const onOutput = options.onOutput ?? ((chunk: Buffer) => stdout.push(chunk));
    child.stdout.on("data", (chunk: Buffer) => {
      try {
        if (!child.killed) onOutput(chunk);
      } catch (error) {
        child.kill();
        reject(error);
      }
    });
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // git may exit without reading all of its input. Its exit code tells the rest.
    child.stdin.on("error", () => {}).end(options.input);
    child.on("error", (cause) => reject(errorCode(cause) === "ENOENT" ? missingGit(cause) : cause));
    child.on("close", (exitCode) => {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", cancel);
      if (cancelled) cancelled.then(() => reject(signal?.reason), reject);
      else resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trim() });
    });
  });
}

export function gitFailure(args: readonly string[], { stderr, exitCode }: GitResult): Refusal {
  const operation = args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith("-"));
  return new Refusal(`git ${operation} failed: ${stderr || `exit code ${exitCode}`}`, {
    hint: "Put right what git reports, then try again.",
  });
}

function missingGit(cause: unknown): Refusal {
  return new Refusal("git is not on PATH.", { hint: "Install git 2.39 or later.", cause });
}
