import type { Limits } from "../../formats/schemas/budget.ts";
import { UsageError } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";

/** Reads the limits as they were typed. `prefix` leads each one's name in an error, as `--max-` does. */
export function parseLimits(prefix: string, calls: string | undefined, cost: string | undefined): Limits {
  if (calls !== undefined && !/^[1-9]\d{0,8}$/.test(calls)) {
    throw new UsageError(`${prefix}calls ${quote(calls)} is not a whole number above 0.`, {
      hint: "Write, for instance, 40.",
    });
  }
  if (cost !== undefined && !(/^\d{0,9}\.?\d{1,6}$/.test(cost) && Number(cost) > 0)) {
    throw new UsageError(`${prefix}cost ${quote(cost)} is not an amount above 0.`, {
      hint: "Write US dollars without a sign, such as 5 or 2.50.",
    });
  }
  return { ...(calls && { max_calls: Number(calls) }), ...(cost && { max_cost: Number(cost) }) };
}

/** The flag that raises a limit, with its value still to be filled in. */
export const RAISING_FLAGS = { calls: ["--max-calls", "<more>"], cost: ["--max-cost", "<more>"] };
