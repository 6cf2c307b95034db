import type { Limits } from "../formats/schemas/budget.ts";
import { parseLimits } from "../loops/shared/limits.ts";
import { text } from "./options.ts";

export const BUDGET_OPTIONS = {
  "max-calls": text("Stop before the run's agent calls, implementers' and reviewers' together, would pass this number"),
  "max-cost": text(
    "Stop before the run's reported cost is likely to pass this many US dollars. claude reports one, and so does opencode if it knows the price",
  ),
};

export function limitsFrom(args: Partial<Record<keyof typeof BUDGET_OPTIONS, string>>): Limits {
  return parseLimits("--max-", args["max-calls"], args["max-cost"]);
}
