import type { Report } from "../../formats/schemas/report.ts";
import { capUse } from "../../gate/caps.ts";
import { isNextRoundFree } from "../../gate/free-round.ts";
import type { Reason } from "../../gate/gate-case.ts";
import type { Series } from "../../ledger/series.ts";
import type { GateView } from "../../series/gate.ts";
import { unlessEmpty } from "../../support/collections.ts";

const NEEDS_ROUND: readonly Reason["kind"][] = ["head-not-reviewed", "needs-candidate", "wrong-start"];

/** The waivers and the extension that would help the gate on, if the user wants them. */
export function listOpenDecisions(
  { gateCase: { policy }, judgment: { reasons, chain } }: GateView,
  series: Series,
): Pick<Report, "waivable" | "rounds_lacking"> {
  // A waiver does not help a round that nobody completed.
  const waivable = reasons.flatMap((reason) =>
    reason.kind === "missing-reviewer" && reason.round.attendance.hasReview
      ? { round: reason.round.name, reviewer: reason.reviewer.name }
      : [],
  );
  const needsRound = reasons.some(({ kind }) => NEEDS_ROUND.includes(kind)) && !isNextRoundFree(series, chain, policy);
  const isOverCap = reasons.some(({ kind }) => kind === "over-cap");
  const { counted, allowed } = capUse(series, "code", policy.caps);
  const lacking = needsRound || isOverCap ? counted + Number(needsRound) - allowed : 0;
  return { waivable: unlessEmpty(waivable), rounds_lacking: lacking > 0 ? lacking : undefined };
}
