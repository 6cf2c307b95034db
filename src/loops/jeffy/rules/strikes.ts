import type { MetricsLine } from "../../../formats/schemas/jeffy.ts";
import { sum } from "../../../support/collections.ts";
import { iterationsLeft, openTasks, type RunProgress, rowsToSweep } from "./progress.ts";

const EXEMPT_REVIEWS = 3;
const SWEEP_SAMPLES = 4;

/** How many iterations running have shown each sign of a run that gets nowhere. One is a warning and two end it. */
export function countStrikes({ iterations, maxIterationSeconds }: RunProgress) {
  return {
    stall: stallStrikes(iterations),
    oscillation: oscillationStrikes(iterations),
    overrun: countTrailing(iterations, ({ seconds }) => maxIterationSeconds > 0 && seconds > maxIterationSeconds),
  };
}

/** At the pace of the sweeps so far, the budget runs out before the rows do. */
export function isSweepHopeless(progress: RunProgress): boolean {
  const samples = progress.iterations.filter(({ kind }) => kind === "sweep").map(({ rows_swept = 0 }) => rows_swept);
  if (samples.length < SWEEP_SAMPLES || openTasks(progress, "High").length > 0) return false;
  return rowsToSweep(progress).length > (sum(samples) / samples.length) * iterationsLeft(progress);
}

function stallStrikes(iterations: readonly MetricsLine[]): number {
  let strikes = 0;
  let reviews = 0;
  for (const { kind, product, product_before, books_changed, reverted } of iterations) {
    reviews = kind === "audit" || kind === "evaluation" ? reviews + 1 : 0;
    if (product !== product_before || books_changed) strikes = 0;
    // The try that follows a revert must not be lost to a stall.
    else if (!reverted && (reviews === 0 || reviews > EXEMPT_REVIEWS)) strikes++;
  }
  return strikes;
}

function oscillationStrikes(iterations: readonly MetricsLine[]): number {
  const tasks = iterations.filter(({ kind }) => kind === "task");
  const states = [tasks[0]?.product_before, ...tasks.map(({ product }) => product)];
  return countTrailing(
    tasks,
    ({ product, product_before }, index) =>
      product !== product_before && [states[index - 1], states[index - 2]].includes(product),
  );
}

function countTrailing<T>(items: readonly T[], isStrike: (item: T, index: number) => boolean): number {
  return items.length - 1 - items.findLastIndex((item, index) => !isStrike(item, index));
}
