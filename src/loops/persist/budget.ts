import type { Spending } from "../../formats/schemas/budget.ts";
import type { PersistState } from "../../formats/schemas/persist.ts";
import type { OverBudget } from "../../support/call-meter.ts";
import { openMeter } from "../shared/budget.ts";
import type { PersistEnding, PersistRun } from "./run.ts";
import { saveState } from "./store.ts";

/** The same run, whose calls are counted in its state, over all its starts. */
export function withBudget(run: PersistRun): PersistRun {
  const { state, store } = run;
  Object.assign(state, spentBy(state));
  const meter = openMeter({
    limits: state.options,
    read: () => spentBy(state),
    write: (spent) => saveState(store, Object.assign(state, spent)),
  });
  return { ...run, host: { ...run.host, meter } };
}

/** 0.1.0 counted only the implementers' calls, and not which of them had a cost. */
export function spentBy({ agent_calls, calls, calls_of_unknown_cost, usage }: PersistState): Spending {
  return { calls: calls ?? agent_calls, calls_of_unknown_cost: calls_of_unknown_cost ?? agent_calls, usage };
}

export function stopForBudget({ message, limit }: OverBudget): PersistEnding {
  return { kind: "budget", details: [message], limit };
}
