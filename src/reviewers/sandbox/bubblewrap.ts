import { execFile } from "node:child_process";
import { findExecutable } from "../../support/executable.ts";
import type { Environment } from "../../support/host.ts";
import { bubblewrapArguments, ISOLATION_ARGUMENTS } from "./bubblewrap-arguments.ts";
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
  return new Promise((resolve) => {
    const args = [...ISOLATION_ARGUMENTS, "--", "/bin/sh", "-c", ":"];
    execFile(program, args, { env: {}, cwd: "/", timeout: 10_000 }, (error, _stdout, stderr) =>
      resolve(error ? { problem: `bubblewrap does not work here: ${stderr.trim() || error.message}` } : { sandbox }),
    ).stdin?.end();
  });
}
