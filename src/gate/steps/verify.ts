import type { FullPolicy } from "../../config/policy-keys.ts";
import type { Series } from "../../ledger/series.ts";
import { requiredReviewers } from "../attendance.ts";
import { capUse } from "../caps.ts";
import { isNextRoundFree } from "../free-round.ts";
import type { Judgment } from "../gate-case.ts";
import type { VerifyCase } from "../verify.ts";
import { suggestNextSteps } from "./next-steps.ts";
import { countedRunSteps } from "./rounds.ts";
import type { SuggestedStep } from "./step.ts";
/**
 * The way out for a head that `verify` has not passed. The author's clone may see another merge base or policy, and
 * find nothing to do, so a run names both.
 */
export function suggestVerifySteps(
  judgment: Judgment,
  { base, mergeBase, hasSeveralMergeBases, looseRounds }: VerifyCase,
  series: Series,
  policy: FullPolicy,
): SuggestedStep[] {
  // Its reason says what to do first. Until then, a run would pay for a change that may not be the one to be merged.
  if (hasSeveralMergeBases) return [];
  const situation = {
    codeCap: capUse(series, "code", policy.caps),
    isNextRoundFree: isNextRoundFree(series, judgment.chain, policy),
    requireProof: policy.require_proof,
    available: series.rounds.flatMap(({ round }) => requiredReviewers(round)),
    mayBeNewWork: false,
  };
  const [step] =
    looseRounds.size > 0
      ? countedRunSteps(situation, `review under the policy of ${base}`)
      : suggestNextSteps(judgment, situation);
  // What is left are this check's own demands, whose reasons say what to do.
  if (!step || step.kind === "gate") return [];
  const isRerun = judgment.state === "degraded" && looseRounds.size === 0;
  return [step.kind === "run" && !isRerun ? { ...step, base: mergeBase, policyFrom: base } : step];
}
