import type { Attempt, ReviewerRecord } from "../../formats/schemas/round.ts";
import type { CallTotals } from "../../formats/schemas/stats.ts";
import type { ReviewerStatus } from "../../formats/vocabulary.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { groupBy, isOneOf, sum } from "../../support/collections.ts";
import { reviewerBehind } from "./seats.ts";

/** What one review or one appeal took. */
export interface Expense extends CallTotals {
  reviewer: string;
  seconds: number;
}

/** A record holds only the calls of its own round, so a review that a later round reuses is not counted again. */
export function listExpenses(recorded: RecordedRound): Expense[] {
  const expenses = [...Object.values(recorded.round.reviewers).map(expenseOfReview), ...expensesOfAppeals(recorded)];
  return expenses.map((expense) => ({ ...expense, reviewer: reviewerBehind(expense.reviewer, recorded.round) }));
}

export function addUpSpending(expenses: readonly Expense[]): CallTotals {
  const total = (key: keyof CallTotals) => sum(expenses.map((expense) => expense[key] ?? 0));
  const [cost, unknown] = [total("cost_usd"), total("calls_of_unknown_cost")];
  return {
    calls: total("calls"),
    failed_calls: total("failed_calls"),
    appeal_calls: total("appeal_calls"),
    // A refused call reports that it was free, which says nothing of the others.
    cost_usd: cost === 0 && unknown > 0 ? null : Number(cost.toFixed(6)),
    calls_of_unknown_cost: unknown,
  };
}

function expenseOfReview(record: ReviewerRecord): Expense {
  const endings = listCallEndings(record);
  const failed = endings.filter((status) => status !== "completed").length;
  const cost = record.usage?.cost_usd ?? null;
  // The record has one sum for all its calls, to which one that failed may have added nothing.
  const perhapsMissing = endings.length > 1 ? failed : 0;
  return {
    reviewer: record.name,
    calls: endings.length,
    failed_calls: failed,
    appeal_calls: 0,
    cost_usd: cost,
    calls_of_unknown_cost: cost === null ? endings.length : perhapsMissing,
    seconds: record.elapsed_seconds,
  };
}

function listCallEndings({ status, attempts, parts }: ReviewerRecord): ReviewerStatus[] {
  const asked = parts?.filter(({ kept }) => !kept) ?? [{ part: undefined, status }];
  return asked.flatMap(({ part, status: ending }) => {
    const tries = attempts.filter((attempt) => attempt.part === part);
    // The last try's answer can have been thrown away afterwards.
    if (tries.length > 0) return tries.filter(wasStarted).map((each) => (each === tries.at(-1) ? ending : each.status));
    // A run that is killed records its calls as failed, without their attempts.
    return isOneOf(["pending", "not_run", "workspace_modified"], ending) ? [] : [ending];
  });
}

/** Records that are older than `not_started` show it only by their reason. */
function wasStarted({ not_started, reason }: Pick<Attempt, "not_started" | "reason">): boolean {
  return !not_started && !/^\S+ is not installed$/.test(reason ?? "");
}

/** One call judges several rejections, and writes a line for each at one time. */
function expensesOfAppeals({ ledger }: RecordedRound): Expense[] {
  const appeals = ledger.flatMap(({ appeal, recorded_at }) =>
    appeal && wasStarted(appeal) ? { ...appeal, recorded_at } : [],
  );
  return [...groupBy(appeals, ({ reviewer, recorded_at }) => `${reviewer} ${recorded_at}`).values()].map((lines) => {
    const costs = lines.flatMap(({ usage }) => usage?.cost_usd ?? []);
    return {
      reviewer: lines[0].reviewer,
      calls: 1,
      failed_calls: Number(lines.some(({ status }) => status !== "completed")),
      appeal_calls: 1,
      cost_usd: costs.length > 0 ? sum(costs) : null,
      calls_of_unknown_cost: Number(costs.length === 0),
      seconds: 0,
    };
  });
}
