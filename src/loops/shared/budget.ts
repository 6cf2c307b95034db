import type { Limits, Spending } from "../../formats/schemas/budget.ts";
import type { Usage } from "../../formats/schemas/round.ts";
import { formatCost } from "../../ledger/wording.ts";
import { totalUsage } from "../../reviewers/reviewer-record.ts";
import { type CallMeter, OverBudget, type PlannedCall } from "../../support/call-meter.ts";
import { countOf } from "../../support/wording.ts";

export const NOTHING_SPENT: Spending = { calls: 0, calls_of_unknown_cost: 0 };

/** A loop's limits, and where it keeps what it has spent. `write` goes to disk, so that a kill forgets no call. */
export interface Account {
  limits: Limits;
  read(): Spending;
  write(spent: Spending): void;
  /** What to tell the user to do about a limit, if the loop has no ending that says so. */
  hintOn?(limit: OverBudget["limit"]): string;
}

/** The one place where the calls of every loop are added up and refused. */
export function openMeter(account: Account): CallMeter {
  let reserved: PlannedCall[] = [];
  const running = new Set<PlannedCall>();
  let refusal: OverBudget | undefined;

  function requireRoom(calls: readonly PlannedCall[]): void {
    const unpaid = [...running, ...reserved, ...calls].filter(({ isPriced }) => isPriced);
    const excess = findExcess(account.read(), account.limits, reserved.length + calls.length, unpaid.length);
    if (!excess) return;
    refusal = new OverBudget(excess.message, excess.limit, account.hintOn?.(excess.limit));
    throw refusal;
  }

  function add(calls: number, unknown: number, usage?: Usage): void {
    const spent = account.read();
    // An account that starts anew each day may not hold the call that is now ending.
    account.write({
      calls: Math.max(0, spent.calls + calls),
      calls_of_unknown_cost: Math.max(0, spent.calls_of_unknown_cost + unknown),
      usage: totalUsage([spent.usage, usage]),
    });
  }

  return {
    get refusal() {
      return refusal;
    },
    reserve(calls) {
      if (calls.length > 0) requireRoom(calls);
      reserved.push(...calls);
      // A loop holds one review at a time, so whatever is left is this one's.
      return () => {
        reserved = [];
      };
    },
    begin({ isPriced } = { isPriced: false }, isReserved = false) {
      const call = { isPriced };
      const place = isReserved ? reserved.findIndex((each) => each.isPriced === isPriced) : -1;
      if (place >= 0) reserved.splice(place, 1);
      else requireRoom([call]);
      add(1, 1);
      running.add(call);
      return {
        end(usage) {
          running.delete(call);
          add(0, usage?.cost_usd === undefined ? 0 : -1, usage);
        },
        cancel() {
          running.delete(call);
          add(-1, -1);
        },
      };
    },
  };
}

/**
 * The limit that `calls` more would pass. A cost is known only afterwards, so each of the `unpaid` calls, which are
 * running or yet to start and will report one, is expected to cost the average of those that have.
 */
export function findExcess(
  spent: Spending,
  { max_calls = Infinity, max_cost = Infinity }: Limits,
  calls: number,
  unpaid: number,
): Pick<OverBudget, "limit" | "message"> | undefined {
  const step = `The next step takes ${countOf(calls, "call")}`;
  if (spent.calls + calls > max_calls)
    return { limit: "calls", message: `${step}, with ${spent.calls} of ${max_calls} spent.` };
  const cost = spent.usage?.cost_usd ?? 0;
  // 0.1.0 recorded a cost, but not which calls had one.
  const paid = spent.calls - spent.calls_of_unknown_cost || spent.calls;
  const expected = (cost / Math.max(1, paid)) * unpaid;
  if (cost + expected <= max_cost) return undefined;
  const standing = `with ${formatCost(cost)} of ${formatCost(max_cost)} spent`;
  return {
    limit: "cost",
    message: `${step}, ${standing}${expected > 0 ? ` and about ${formatCost(expected)} more expected` : ""}.`,
  };
}
