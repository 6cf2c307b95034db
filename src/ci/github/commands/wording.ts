import type { RerunOutcome } from "../../../formats/schemas/sharing.ts";
import { errorMessage, UserError } from "../../../support/errors.ts";
import { truncate } from "../../../support/wording.ts";
import type { Recording } from "./record-command.ts";
import type { Rerun } from "./rerun.ts";

// Plain paragraphs. Each starts with our own words, so that none can be read as a command.

const MAX_DETAIL = 500;
const BY_HAND = "Run it again by hand.";

const RERUN_TEXTS: Record<RerunOutcome, string> = {
  started: "The check is running again, and will show whether anything still blocks.",
  busy: `The check was not run again, because it is still running, and it may have missed this. When it ends: ${BY_HAND}`,
  "no-run": "The check was not run again, because no run was found for the head. Its next run will see this.",
  "needs-approval": "The check was not run again, because its run waits for a maintainer's approval.",
  unavailable: `The check was not run again, because the forge does not know its workflow or cannot rerun one. ${BY_HAND}`,
  forbidden: `The check was not run again. The job needs the permission "actions: write" for that. ${BY_HAND}`,
  failed: `The check was not run again. ${BY_HAND}`,
};

export function describeSuccess(
  login: string,
  { records, sharedWith }: Extract<Recording, { outcome: "recorded" }>,
  { outcome, problem }: Rerun,
): string[] {
  return [
    ...records.map((record) => `Recorded and pushed for ${login}: ${truncate(record, MAX_DETAIL)}`),
    ...sharedWith.map((number) => `Pull request ${number} has the same records, so this counts there too.`),
    RERUN_TEXTS[outcome] + (problem ? ` (${problem})` : ""),
  ];
}

export function describeRefusal(login: string, refusal: UserError): string[] {
  return [`The command of ${login} was refused, and nothing was changed. ${describeError(refusal)}`];
}

export function describeFailure(login: string, error: unknown): string[] {
  return [
    `The job for the command of ${login} failed. It pushed no record, and did not run the check again. ${describeError(error)}`,
    `Run the job again to finish it. It needs "contents: write", which no job has for a thread of a fork's pull request: there, post the command in the conversation.`,
  ];
}

function describeError(error: unknown): string {
  const hint = error instanceof UserError ? error.hint : undefined;
  return [truncate(errorMessage(error), MAX_DETAIL), hint].filter(Boolean).join(" ");
}
