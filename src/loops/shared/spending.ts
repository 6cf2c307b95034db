import type { Limits, Spending } from "../../formats/schemas/budget.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import { formatCost } from "../../ledger/wording.ts";
import { reportsCost } from "../../reviewers/presets.ts";
import { unique } from "../../support/collections.ts";
import { countOf } from "../../support/wording.ts";

// How every loop words what it has spent.

/** Such as `7 of 20 calls, USD 0.41 plus 3 calls of unknown cost`. */
export function describeSpending(spent: Spending, { max_calls, max_cost }: Limits = {}): string {
  const calls = max_calls ? `${spent.calls} of ${countOf(max_calls, "call")}` : countOf(spent.calls, "call");
  return `${calls}${describeCost(spent)}${max_cost ? ` (limit ${formatCost(max_cost)})` : ""}`;
}

/** The same for a report, with the tokens if any were reported. */
export function describeSpendingInFull(spent: Spending, limits?: Limits): string {
  const tokens = spent.usage ? `, ${spent.usage.input_tokens + spent.usage.output_tokens} tokens` : "";
  return `${describeSpending(spent, limits)}${tokens}`;
}

/** A warning if a cost limit may not see some of these agents. It comes before the user walks away. */
export function describeUnpriced(
  agents: readonly Pick<ReviewerConfig, "name" | "preset">[],
  { max_cost }: Limits,
): string | undefined {
  const names = unique(agents.filter((agent) => !reportsCost(agent)).map(({ name }) => name));
  if (max_cost === undefined || names.length === 0) return undefined;
  return `The cost limit counts only reported costs, and ${names.join(", ")} may report none. A limit on calls covers every agent.`;
}

function describeCost({ calls, calls_of_unknown_cost: unknown, usage }: Spending): string {
  if (usage?.cost_usd === undefined) return calls > 0 ? ", cost unknown" : "";
  return `, ${formatCost(usage.cost_usd)}${unknown > 0 ? ` plus ${countOf(unknown, "call")} of unknown cost` : ""}`;
}
