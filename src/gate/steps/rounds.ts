import type { Stage } from "../../formats/vocabulary.ts";
import type { CapUse } from "../caps.ts";
import type { Situation, SuggestedStep } from "./step.ts";

/** A run that spends a code round, or the extension that has to come first. */
export function countedRunSteps(situation: Situation, why: string, stage?: Stage): SuggestedStep[] {
  const { codeCap, isNextRoundFree, remembered } = situation;
  const isAllowed = isNextRoundFree || codeCap.counted < codeCap.allowed;
  return isAllowed ? [{ kind: "run", stage, base: remembered?.mergeBase, why }] : extensionSteps(codeCap, 1);
}

/** Extends a cap so that it covers the rounds that are counted, and `more`. */
export function extensionSteps({ stage, counted, allowed }: CapUse, more: number): [SuggestedStep, ...SuggestedStep[]] {
  const why = `the ${stage} cap is spent, and only the user can add rounds`;
  const report: SuggestedStep[] =
    stage === "code" ? [{ kind: "cap-report", why: "shows why the rounds went, to choose the cause" }] : [];
  return [{ kind: "extend", stage, by: counted - allowed + more, why }, ...report];
}
