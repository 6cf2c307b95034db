import { execFile } from "node:child_process";
import { findExecutable } from "../../support/executable.ts";
import type { Environment } from "../../support/host.ts";
import { AS_NOBODY, bubblewrapArguments, ISOLATION_ARGUMENTS } from "./bubblewrap-arguments.ts";
import { nestsAsNobody } from "./plan.ts";
import type { Sandbox, SandboxSupport } from "./sandbox.ts";

/** Tries bubblewrap out. Being installed is not enough: many containers and some distributions forbid user namespaces. */
export async function findBubblewrap(env: Environment): Promise<SandboxSupport> {
  if (process.platform !== "linux") return { problem: "bubblewrap exists only on Linux" };
  const program = findExecutable("bwrap", env);
  if (!program) return { problem: "bubblewrap (bwrap) is not installed" };
  const sandbox: Sandbox = {
    name: "bubblewrap",
    program,
    wrap: (argv, plan) => [program, ...bubblewrapArguments(plan), ...argv],
  };
  const error = await runEmptyCommand(program, ISOLATION_ARGUMENTS);
  return error ? { problem: `bubblewrap does not work here: ${error}` } : { sandbox };
}

/** Tries one bubblewrap inside another, which Ubuntu's AppArmor profile forbids. Undefined if it works. */
export async function findNestingProblem({ program }: Sandbox): Promise<string | undefined> {
  const outer = [...ISOLATION_ARGUMENTS, ...(nestsAsNobody() ? AS_NOBODY : [])];
  const inner = ["--unshare-user", "--unshare-net", "--ro-bind", "/", "/"];
  const error = await runEmptyCommand(program, [...outer, "--", program, ...inner]);
  return error && `this host forbids a nested bubblewrap (${error})`;
}

/** Returns what went wrong, if anything did. */
function runEmptyCommand(program: string, options: readonly string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    const args = [...options, "--", "/bin/sh", "-c", ":"];
    execFile(program, args, { env: {}, cwd: "/", timeout: 10_000 }, (error, _stdout, stderr) =>
      resolve(error ? stderr.trim() || error.message : undefined),
    ).stdin?.end();
  });
}
