import type { Job, PersistState } from "../../formats/schemas/persist.ts";
import { isRed } from "../shared/verify.ts";

export function newJob(kind: Job["kind"], id: string = kind): Job {
  return { kind, id, phase: "implement", failures: [], streak: 0, said: "", objections: [], tasks: [], reviews: [] };
}

/** Ends the current attempt. The reasons go into the prompt of the next. */
export function failAttempt(job: Job, reasons: readonly string[]): void {
  job.failures.push({ reasons: [...job.objections, ...reasons], said: job.said });
  Object.assign(job, { phase: "implement", streak: job.streak + 1, said: "", objections: [], reviews: [] });
}

/** Remembers what was found wanting, so that the same content is not put to the vote until it happens to pass. */
export function markFailedContent({ head, check }: PersistState, job: Job): Job {
  return Object.assign(job, { failed_on: { tree: head.tree, was_red: isRed(check) } });
}
