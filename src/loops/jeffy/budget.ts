import type { Spending } from "../../formats/schemas/budget.ts";
import type { MetricsLine } from "../../formats/schemas/jeffy.ts";
import { totalUsage } from "../../reviewers/reviewer-record.ts";
import { OverBudget } from "../../support/call-meter.ts";
import { openMeter } from "../shared/budget.ts";
import { RAISING_FLAGS } from "../shared/limits.ts";
import type { JeffyEnding } from "./endings.ts";
import { iterationsOf, type JeffyRun, remember } from "./run.ts";
import { readMetrics } from "./state/metrics.ts";

/** From here on the run's calls are counted in its memory, which is out of the agent's way. */
export function attachBudget(run: JeffyRun): void {
  const meter = openMeter({
    limits: run.memory.limits ?? {},
    read: () => spentBy(run),
    write: (spent) => remember(run, { spent }),
  });
  run.host = { ...run.host, meter };
}

/** A clone has no memory of the run, and that of 0.1.0 has no sum, so there the metrics have to do. */
export function spentBy({ project, memory }: JeffyRun): Spending {
  if (memory.spent) return memory.spent;
  const iterations = iterationsOf(readMetrics(project.root), memory.run_id);
  return iterations.at(-1)?.spent ?? sumOf(iterations);
}

/** For `catch`: the ending of a run whose next call was refused. */
export function stopForBudget(error: unknown): JeffyEnding {
  if (!(error instanceof OverBudget)) throw error;
  return { reason: "spending", detail: `${error.message} It needs ${RAISING_FLAGS[error.limit].join(" ")}.` };
}

/** 0.1.0 recorded no calls, so an iteration counts as one, and it did not tell input from output. */
function sumOf(iterations: readonly MetricsLine[]): Spending {
  const usages = iterations.map(({ tokens, cost_usd }) =>
    tokens === undefined ? undefined : { input_tokens: tokens, cached_input_tokens: 0, output_tokens: 0, cost_usd },
  );
  const unknown = iterations.filter(({ cost_usd }) => cost_usd === undefined);
  return { calls: iterations.length, calls_of_unknown_cost: unknown.length, usage: totalUsage(usages) };
}
