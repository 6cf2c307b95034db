import { UserError } from "./errors.ts";

/** Counts a loop's agent calls, and holds them to its budget. It travels in the `Host`, which every call needs. */
export interface CallMeter {
  /** Sets room aside for calls that are of use only together, until the result is called. It may throw `OverBudget`. */
  reserve(calls: readonly PlannedCall[]): () => void;
  /** Counts a call that is about to start, as one of unknown cost. It may throw `OverBudget`, unless room is reserved. */
  begin(call?: PlannedCall, isReserved?: boolean): MeteredCall;
  /** The last refusal, for a loop whose step went on without the call. */
  readonly refusal?: OverBudget;
}

export interface PlannedCall {
  /** Its agent reports a cost, so one is expected of it. */
  isPriced: boolean;
}

interface MeteredCall {
  /** Adds what the agent has reported. */
  end(usage?: { input_tokens: number; cached_input_tokens: number; output_tokens: number; cost_usd?: number }): void;
  /** Takes back a call for which no process was started. */
  cancel(): void;
}

/** A call was not made. It is no `Refusal`, which callers take for a fault of the request, and try to work around. */
export class OverBudget extends UserError {
  readonly limit: "calls" | "cost";

  constructor(message: string, limit: OverBudget["limit"], hint?: string) {
    super(message, { hint });
    this.limit = limit;
  }
}

/** For `catch`, where a further try may be left out. */
export function ignoreOverBudget(error: unknown): undefined {
  if (!(error instanceof OverBudget)) throw error;
}
