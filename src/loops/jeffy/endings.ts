const CLOSES = {
  converged: "Converged: the audit is clean, every reachable row is swept and nothing above Low is open.",
  ratchet: "Converged at once: the product is unchanged since it last passed the closing checks.",
  hunted: "Hunted: a full audit found no High.",
  unsettled: "Stopped: what is left needs you.",
};

const STOPS = {
  budget: "Stopped: the iteration budget is spent.",
  stall: "Stalled: the last iterations changed neither the product, the tasks nor the inventory.",
  oscillation: "Stopped: the product is oscillating between states that it had before.",
  sweep: "Stopped: at this pace the sweep cannot finish within the budget.",
  time: "Stopped: the run is past --max-time.",
  overrun: "Stopped: two iterations running took longer than --max-iter-time.",
  evaluator: "Stopped: the evaluator has not passed the product, and may not be asked again in this run.",
  command: "Stopped: the verify command needs you.",
  red: "Stopped: the verify command fails, and no open task is left that could mend it.",
  checkpoint: "Stopped: git keeps refusing the checkpoint. The work is in the tree.",
  moved: "Stopped: the repository has changed under the run.",
  cancelled: "Cancelled: the loop state file is gone.",
  prompt: "Stopped: the file at prompt_path is missing.",
};

/** The stops after which the next launch goes on with the same run. */
const PAUSES = {
  implementer: "Stopped: the implementer is unavailable.",
  reviewer: "Stopped: the evaluator is unavailable.",
  spending: "Stopped at the spending limit.",
};

export type StopCause = keyof typeof STOPS;

export interface JeffyEnding {
  reason: keyof typeof CLOSES | keyof typeof PAUSES | StopCause;
  detail?: string;
  /** It converged, but no evaluator was there to judge the changes. */
  isUnevaluated?: boolean;
}

export function isClose({ reason }: JeffyEnding): boolean {
  return reason in CLOSES;
}

export function isPause({ reason }: JeffyEnding): boolean {
  return reason in PAUSES;
}

export function needsUser({ reason }: JeffyEnding): boolean {
  return reason === "unsettled" || reason === "command";
}

export function describeEnding({ reason, detail, isUnevaluated }: JeffyEnding): string {
  const caveat = isUnevaluated && "There was no evaluator, so nobody independent has checked the changes.";
  return [{ ...CLOSES, ...STOPS, ...PAUSES }[reason], detail, caveat].filter(Boolean).join(" ");
}
