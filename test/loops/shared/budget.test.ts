import { expect, test } from "vitest";
import type { Limits, Spending } from "../../../src/formats/schemas/budget.ts";
import { findExcess, NOTHING_SPENT, openMeter } from "../../../src/loops/shared/budget.ts";
import { parseLimits } from "../../../src/loops/shared/limits.ts";
import { describeSpending, describeUnpriced } from "../../../src/loops/shared/spending.ts";
import { OverBudget } from "../../../src/support/call-meter.ts";
import { UsageError } from "../../../src/support/errors.ts";

const usage = (cost_usd?: number) => ({ input_tokens: 9, cached_input_tokens: 0, output_tokens: 1, cost_usd });
const spent = (calls: number, unknown: number, cost?: number): Spending => ({
  calls,
  calls_of_unknown_cost: unknown,
  usage: usage(cost),
});

const [PRICED, UNPRICED] = [{ isPriced: true }, { isPriced: false }];

function openAccount(limits: Limits, sofar = NOTHING_SPENT) {
  const account = { spent: sofar };
  const meter = openMeter({ limits, read: () => account.spent, write: (spent) => Object.assign(account, { spent }) });
  return { account, meter };
}

test.each([
  ["the last call", spent(4, 4), { max_calls: 5 }, 1, undefined],
  ["a vote that only partly fits", spent(3, 3), { max_calls: 5 }, 3, "calls"],
  ["a first call, whose cost nothing foretells", NOTHING_SPENT, { max_cost: 0.01 }, 3, undefined],
  ["a call of average cost that just fits", spent(3, 0, 3), { max_cost: 4 }, 1, undefined],
  ["a vote that would pass the cost", spent(3, 0, 3), { max_cost: 4 }, 3, "cost"],
  ["a call after those of 0.1.0, which have a cost only in sum", spent(3, 3, 3), { max_cost: 4 }, 1, undefined],
  ["calls of unknown cost", spent(90, 90), { max_cost: 1 }, 1, undefined],
])("the limit that is passed by %s", (_, sofar, limits, calls, limit) => {
  expect(findExcess(sofar, limits, calls, calls)?.limit).toBe(limit);
});

test("a call is on record as unknown before it starts, and stays so unless it reports a cost", () => {
  const { account, meter } = openAccount({});
  const [priced, unpriced, unstarted] = [meter.begin(), meter.begin(), meter.begin()];
  expect(account.spent).toMatchObject({ calls: 3, calls_of_unknown_cost: 3 });
  priced.end(usage(0.5));
  unpriced.end(usage());
  unstarted.cancel();
  expect(describeSpending(account.spent)).toBe("2 calls, USD 0.50 plus 1 call of unknown cost");
});

test("reserved calls start whatever the first has cost, and no other call takes their room", () => {
  const { account, meter } = openAccount({ max_calls: 2, max_cost: 1 });
  meter.reserve([PRICED, PRICED]);
  expect(() => meter.begin()).toThrow(OverBudget);
  meter.begin(PRICED, true).end(usage(5));
  meter.begin(PRICED, true);
  expect(() => meter.begin(PRICED, true)).toThrow(OverBudget);
  expect(account.spent.calls).toBe(2);
});

test("a call that is running is expected to cost the average, until it ends", () => {
  const { meter } = openAccount({ max_cost: 10 }, spent(4, 0, 8));
  meter.begin(PRICED).cancel();
  const first = meter.begin(PRICED);
  expect(() => meter.begin(PRICED)).toThrow("with USD 8.00 of USD 10.00 spent and about USD 4.00 more expected");
  first.end(usage(0.1));
  expect(() => meter.begin(PRICED)).not.toThrow();
});

test("calls of unknown cost do not lower the average, and no cost is expected of them", () => {
  const { meter } = openAccount({ max_cost: 5 }, spent(4, 3, 4));
  expect(() => meter.begin(PRICED)).toThrow(OverBudget);
  expect(() => meter.reserve([PRICED, UNPRICED])).toThrow(OverBudget);
  expect(() => meter.reserve([UNPRICED, UNPRICED, UNPRICED])).not.toThrow();
});

test("room that a review did not use is free again", () => {
  const { account, meter } = openAccount({ max_calls: 2 });
  meter.reserve([PRICED, PRICED])();
  meter.begin();
  expect(account.spent.calls).toBe(1);
});

test("an unknown cost is never worded as zero, and a cost limit names those that it cannot see", () => {
  expect(describeSpending(spent(2, 2), { max_calls: 9, max_cost: 5 })).toBe(
    "2 of 9 calls, cost unknown (limit USD 5.00)",
  );
  const agents = ["claude", "codex"].map((name) => ({ name, preset: name }));
  expect(describeUnpriced(agents, { max_cost: 5 })).toContain("and codex may report none");
  expect(describeUnpriced(agents, { max_calls: 5 })).toBeUndefined();
});

test("limits are numbers above 0", () => {
  expect(parseLimits("--max-", "40", ".5")).toEqual({ max_calls: 40, max_cost: 0.5 });
  for (const bad of ["", "0", "-1", "$5", "1,5", "1e3", "NaN"]) {
    expect(() => parseLimits("--max-", bad, undefined)).toThrow(UsageError);
    expect(() => parseLimits("--max-", undefined, bad)).toThrow(UsageError);
  }
});
