import type { Judgment } from "../gate-case.ts";
import { countedRunSteps } from "./rounds.ts";
import type { Situation, SuggestedStep } from "./step.ts";

/** First takes out the required files that no packet can show, so that one round can then settle all the others. */
export function notReviewedSteps({ reasons, chain }: Judgment, situation: Situation): SuggestedStep[] {
  const blocking = reasons.filter((reason) => reason.kind === "not-reviewed");
  const paths = blocking.flatMap(({ file, canBeShown }) =>
    canBeShown ? [] : [file.path, file.renamed_from ?? []].flat(),
  );
  if (chain && paths.length > 0) {
    const why = "take out what no packet can show, then commit and run; or narrow require_reviewed on the base branch";
    return [{ kind: "restore", source: chain.opening.round.base, paths, why }];
  }
  const policyFrom = blocking.find((reason) => reason.policyFrom)?.policyFrom;
  return countedRunSteps(situation, "show the files that require_reviewed matches", "candidate").map((step) =>
    step.kind === "run" ? { ...step, policyFrom } : step,
  );
}
