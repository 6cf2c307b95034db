import type { BacklogTask, NewTask } from "../state/backlog.ts";

// The tasks that the program files by itself, because no close is possible while they stand.

export const RED_VERIFY: NewTask = {
  severity: "High",
  class: "runtime",
  dimension: "verify",
  title: "the verify command fails",
  acceptance: "it passes, and no test was weakened or removed to that end",
};

export const REJECTED_CHECKPOINT: NewTask = {
  severity: "High",
  class: "runtime",
  dimension: "checkpoint",
  title: "a commit hook refuses the work in the tree",
  acceptance: "the hook accepts it, and was neither changed nor bypassed",
};

/** The program sees for itself whether such a task is done, so no evaluator has to. */
export function isOwnTask({ title }: BacklogTask): boolean {
  return title === RED_VERIFY.title || title === REJECTED_CHECKPOINT.title;
}
