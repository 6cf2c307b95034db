import type { ReviewerIdentity } from "../../formats/schemas/config.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { packetKey } from "../../ledger/series.ts";
import { isSameReviewer, recordIn, requiredReviewers } from "../attendance.ts";
import type { JudgedRound, Judgment } from "../gate-case.ts";
import { countedRunSteps } from "./rounds.ts";
import type { Situation, SuggestedStep } from "./step.ts";

/** How to get a missing reviewer's review, or to go on without it. */
export function reviewerSteps(
  round: JudgedRound,
  reviewer: ReviewerIdentity,
  judgment: Judgment,
  situation: Situation,
): SuggestedStep[] {
  const { samePacketRounds: rounds, hasReview } = round.attendance;
  // Whoever is still to answer comes first: the others can be waived only once someone has completed.
  const pending = (hasReview ? [reviewer] : rounds.flatMap((each) => requiredReviewers(each.round))).flatMap(
    (identity) =>
      rounds
        .filter((each) => recordIn(each.round, identity)?.status === "pending")
        .map((each) => recordStep(each, identity.name)),
  );
  if (pending.length > 0) return pending.slice(-1);
  const again = rerunSteps(round, judgment, situation);
  if (!hasReview) return again;
  const { name } = reviewer;
  const waive: SuggestedStep = {
    kind: "waive",
    round: round.name,
    reviewer: name,
    why: `if the user wants to go on without ${name}`,
  };
  const tries = rounds.filter((each) => recordIn(each.round, reviewer)).length;
  const isWorthRetrying = tries < 2 && situation.available.some((each) => isSameReviewer(each, reviewer));
  return isWorthRetrying ? [...again, waive] : [waive, ...again];
}

export function rerunSteps({ round }: JudgedRound, { chain }: Judgment, situation: Situation): SuggestedStep[] {
  if (situation.available.length === 0)
    return [{ kind: "doctor", why: "no required reviewer can be started; see what is missing" }];
  const why = "start the reviewers that have not completed";
  if (!isCodeStage(round.stage)) return [{ kind: "run", stage: round.stage, head: round.head, why }];
  const isTip = chain && packetKey(chain.tip.round) === packetKey(round);
  return isTip ? [{ kind: "run", why }] : countedRunSteps(situation, "review the whole change", "candidate");
}

function recordStep({ name, folder }: RecordedRound, reviewer: string): SuggestedStep {
  return {
    kind: "record",
    round: name,
    reviewer,
    why: `after a clean-context subagent has answered ${folder}/${reviewer}/prompt.md`,
  };
}
