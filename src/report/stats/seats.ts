import { isDeepStrictEqual } from "node:util";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Round } from "../../formats/schemas/round.ts";

/**
 * The configured reviewer that a name in this round stands for. `spar persist` fills its panel with further processes
 * of a reviewer, which it records as optional copies called NAME-2, NAME-3 and so on.
 */
export function reviewerBehind(name: string, { label, config: { reviewers } }: Round): string {
  const stem = /^(.+)-\d+$/.exec(name)?.[1];
  const seat = reviewers.find((each) => each.name === name);
  if (label !== "persist" || !stem || !seat || seat.required) return name;
  return reviewers.find((each) => each.name === stem && isSameAgent(each, seat))?.name ?? name;
}

/** A seat that has timed out gets more time for its next try. */
function isSameAgent(reviewer: ReviewerConfig, seat: ReviewerConfig): boolean {
  const { name, required, timeout_seconds } = reviewer;
  return isDeepStrictEqual(reviewer, { ...seat, name, required, timeout_seconds });
}
