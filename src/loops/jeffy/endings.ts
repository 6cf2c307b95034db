const CLOSES = {
  converged: "Converged: the audit is clean, every row is swept and nothing above Low is open.",
  ratchet: "Converged at once: the product is unchanged since its last accepted convergence.",
  hunted: "Hunted: a full audit found no High.",
};

const STOPS = {
  budget: "Stopped: the iteration budget is spent.",
  stall: "Stalled: the last iterations changed neither the product, the tasks nor the inventory.",
  oscillation: "Stopped: the product is oscillating between states that it had before.",
  sweep: "Stopped: at this pace the sweep cannot finish within the budget.",
  time: "Stopped: the run is past --max-time.",
  overrun: "Stopped: two iterations running took longer than --max-iter-time.",
  evaluator: "Stopped: the evaluator has not passed the product, and may not be asked again in this run.",
  red: "Stopped: the verify command fails, and no open task is left that could mend it.",
  checkpoint: "Stopped: git keeps refusing the checkpoint. The work is in the tree.",
  moved: "Stopped: the repository has changed under the run.",
  cancelled: "Cancelled: the loop state file is gone.",
  implementer: "Stopped: the implementer is unavailable.",
  prompt: "Stopped: the file at prompt_path is missing.",
};

export type StopCause = keyof typeof STOPS;

export interface JeffyEnding {
  reason: keyof typeof CLOSES | StopCause;
  detail?: string;
  /** It converged, but no evaluator was there to judge the changes. */
  isUnevaluated?: boolean;
}

export function isClose({ reason }: JeffyEnding): boolean {
  return reason in CLOSES;
}

export function describeEnding({ reason, detail, isUnevaluated }: JeffyEnding): string {
  const caveat = isUnevaluated && "There was no evaluator, so nobody independent has checked the changes.";
  return [{ ...CLOSES, ...STOPS }[reason], detail, caveat].filter(Boolean).join(" ");
}
