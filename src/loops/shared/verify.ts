import { findExecutable } from "../../support/executable.ts";
import type { Host } from "../../support/host.ts";
import { type CheckResult, runCheck } from "../../support/run-check.ts";
import { oneLine, shellLine } from "../../support/safe-text.ts";

export interface CommandProblem {
  problem: string;
  fix: string;
}

/** Whether the command was run and did not pass. A project that has none is never red. */
export function isRed(result: { outcome: CheckResult["outcome"] | "untested" } | undefined): boolean {
  return result !== undefined && result.outcome !== "passed" && result.outcome !== "untested";
}

/** Why a command cannot tell green from red. Nothing of it is run. */
export async function findCommandProblem(command: string, host: Host): Promise<CommandProblem | undefined> {
  const bare = command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|\d*>&\d/g, "_").replace(/\s#.*/, "");
  const filter = /(?<!\|)\|&?\s*(?:\S*\/)?(head|tail|less|more|cat)(?:[\s)][^|;&]*)?;?\s*$/.exec(bare)?.[1];
  if (filter) {
    return { problem: `ends in a pipe to ${filter}, which hides its exit code`, fix: `Remove the pipe to ${filter}` };
  }
  const shell = findExecutable("bash", host.env) ?? "/bin/sh";
  const syntax = await runCheck(
    { command: shellLine([shell, "-n", "-c", command]), cwd: host.cwd, timeoutSeconds: 60 },
    host,
  );
  if (syntax.outcome === "passed") return undefined;
  return {
    problem: `is not valid shell (${oneLine(syntax.output)})`,
    fix: "Write the command alone, with no remarks,",
  };
}

/** Whether a command passes whatever the code does. A user may choose such a command, but an agent may not. */
export function cannotFail(command: string): boolean {
  return /^(?:\S*\/)?(?:true|:|exit 0|(?:echo|printf)\b[^;&|]*)$|(?:\|\||;)\s*(?:true|:|exit 0)\s*$/.test(command);
}
