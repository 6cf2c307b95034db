import { findExecutable } from "../../support/executable.ts";
import type { Host } from "../../support/host.ts";
import { runCheck } from "../../support/run-check.ts";
import { oneLine, shellLine } from "../../support/safe-text.ts";

const MIN_SECONDS = 240;
// A minute inside the Stop hook's own limit.
const MAX_SECONDS = 1740;

export interface CommandProblem {
  problem: string;
  fix: string;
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

/** An agent may not choose such a command. A user may. */
export function cannotFail(command: string): boolean {
  return /^(?:\S*\/)?(?:true|:|exit 0|(?:echo|printf)\b[^;&|]*)$|(?:\|\||;)\s*(?:true|:|exit 0)\s*$/.test(command);
}

export function verifyTimeLimit(configuredSeconds: number, recordedSeconds = 0): number {
  return configuredSeconds || Math.min(Math.max(3 * recordedSeconds, MIN_SECONDS), MAX_SECONDS);
}
