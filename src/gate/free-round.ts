import type { FullPolicy } from "../config/policy-keys.ts";
import type { Series } from "../ledger/series.ts";
import { findReviewedFixes } from "./carry.ts";
import type { Chain } from "./chain.ts";
import { judgeGate } from "./judge.ts";
import { policyInForce } from "./policy.ts";
/** Whether the next code round spends nothing: the project says so, and the gate was complete at the reviewed head. */
export function isNextRoundFree(series: Series, chain: Chain | undefined, policy: FullPolicy): boolean {
  return policy.caps.count === "after-findings" && wasComplete(series, chain, policy);
}

/** Whether the gate was complete at the head that the chain has reviewed. */
export function wasComplete(series: Series, chain: Chain | undefined, policy: FullPolicy): boolean {
  if (!chain) return false;
  const { rounds, damage } = series;
  const { head } = chain.tip.round;
  // Judged as carried, so that the answer is the same in a clone that lacks those commits.
  const { state } = judgeGate({
    scope: { kind: "series", start: "anywhere" },
    rounds,
    series: [series],
    damage,
    head,
    fit: { kind: "carried", chain },
    existingCommits: new Set([head]),
    fixesInHead: findReviewedFixes(chain, rounds),
    notReviewed: chain.tip.round.not_reviewed ?? chain.tip.round.omitted ?? [],
    policy: policyInForce(rounds, policy),
    trustsRecordedCaps: true,
  });
  return state === "complete";
}
