import { oneLine } from "../../../support/safe-text.ts";
import { truncate } from "../../../support/wording.ts";
import { PLAN } from "../state/paths.ts";
import type { RunProgress } from "./progress.ts";

const QUOTED = 300;

/** Why the user has to look at the verify command before another agent is paid. No agent may change it. */
export function doubtCommand({ iterations, verifyStartError }: RunProgress): string | undefined {
  const objection = iterations.at(-1)?.wrong_command;
  const advice = `the "Command:" line of ${PLAN}, and run jeffy again.`;
  if (objection !== undefined)
    return `The agent says that it is wrong (${truncate(oneLine(objection), QUOTED)}). Check ${advice}`;
  if (verifyStartError === undefined) return undefined;
  return `It could not be run (${oneLine(verifyStartError).slice(-QUOTED)}). Install what it needs or correct ${advice}`;
}
