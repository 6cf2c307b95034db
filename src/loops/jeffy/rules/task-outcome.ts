import type { TaskAnswer } from "../../../formats/schemas/jeffy.ts";

const MAX_ATTEMPTS = 3;

export interface TaskAttempt {
  /** Without an answer that could be read, `failed` and the cause. */
  answer: Pick<TaskAnswer, "outcome" | "summary">;
  hasChangedProduct: boolean;
  /** What to say if the verify command passed before the attempt and fails after it. */
  regression?: string;
  /** That attempt was reverted, and the one before it was not. */
  isFirstRevert?: boolean;
  /** Someone other than the agent will check that the task is done. */
  willBeChecked: boolean;
  earlierFailures: number;
}

/** `waiting`: the task stays open, and the run stops for the user. */
export type TaskOutcome = { kind: "closed" } | { kind: "blocked" | "retry" | "waiting"; reason: string };

/** The agent's word alone closes nothing. */
export function judgeAttempt(attempt: TaskAttempt): TaskOutcome {
  const { answer, hasChangedProduct, regression, willBeChecked, earlierFailures } = attempt;
  const blocked = (reason: string) => ({ kind: "blocked", reason }) as const;
  if (answer.outcome === "wrong_command") return { kind: "waiting", reason: answer.summary };
  if (regression !== undefined)
    return { kind: attempt.isFirstRevert && answer.outcome !== "blocked" ? "retry" : "blocked", reason: regression };
  if (answer.outcome === "blocked") return blocked(answer.summary);
  if (answer.outcome !== "failed" && hasChangedProduct) return { kind: "closed" };
  if (answer.outcome === "already_fixed") {
    if (willBeChecked) return { kind: "closed" };
    return blocked(`the agent says that it needs no change; remove this line if you agree: ${answer.summary}`);
  }
  const reason =
    answer.outcome === "fixed" ? "it was reported as fixed, but the product did not change" : answer.summary;
  if (earlierFailures + 1 < MAX_ATTEMPTS) return { kind: "retry", reason };
  return blocked(`${MAX_ATTEMPTS} attempts failed; the last: ${reason}`);
}
