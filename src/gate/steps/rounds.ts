import type { Stage } from "../../formats/vocabulary.ts";
import type { CapUse } from "../caps.ts";
import type { Situation, SuggestedStep } from "./step.ts";

/** A run that spends a code round, or the extension that has to come first. */
export function countedRunSteps({ codeCap }: Situation, why: string, stage?: Stage): SuggestedStep[] {
  return codeCap.counted < codeCap.allowed ? [{ kind: "run", stage, why }] : extensionSteps(codeCap, 1);
}

/** Extends a cap so that it covers the rounds that are counted, and `more`. */
export function extensionSteps({ stage, counted, allowed }: CapUse, more: number): [SuggestedStep, ...SuggestedStep[]] {
  const why = `the ${stage} cap is spent, and only the user can add rounds`;
  const report: SuggestedStep[] =
    stage === "code" ? [{ kind: "cap-report", why: "shows why the rounds went, to choose the cause" }] : [];
  return [{ kind: "extend", stage, by: counted - allowed + more, why }, ...report];
}
