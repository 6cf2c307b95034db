import { completedReviews } from "../attendance.ts";
import type { JudgedRound, Reason } from "../gate-case.ts";

/** A loop can ask for verdicts, and a reviewer can fail a criterion without reporting a finding. */
export function* verdictReasons({ name, round, attendance }: JudgedRound): Generator<Reason> {
  const verdicts = completedReviews(attendance.samePacketRounds).flatMap((review) => review.criteria_verdicts ?? []);
  // A loop also asks whether findings are fixed. Those are for the ledger to settle.
  for (const criterion of round.verdicts_on?.filter((id) => round.links.criteria_ids.includes(id)) ?? []) {
    const votes = verdicts.filter((each) => each.criterion === criterion);
    const fails = votes.filter(({ verdict }) => verdict === "fail").length;
    if (fails * 2 <= votes.length) continue;
    yield {
      kind: "failed-criterion",
      message: `${name}: ${fails} of ${votes.length} reviewers say that ${criterion} is not met`,
    };
  }
}
