import type { Gate, GateRound } from "../formats/schemas/gate.ts";
import { uniqueDecisions } from "../ledger/decisions.ts";
import { packetKey } from "../ledger/series.ts";
import { uniqueBy, unlessEmpty } from "../support/collections.ts";
import { VERSION } from "../support/version.ts";
import { completedReviews, hasCompleted, listLimitedReviews } from "./attendance.ts";
import { listFindings, nameRound } from "./finding-lists.ts";
import type { GateCase, JudgedRound, Judgment } from "./gate-case.ts";

export interface GateExtras {
  growth: Gate["growth"];
  previousDigest: string | null;
  now: string;
}

/** The `review-gate/v1` record of a judgment. */
export function describeGate(
  gateCase: GateCase,
  judgment: Judgment,
  { growth, previousDigest, now }: GateExtras,
): Gate {
  const { rounds } = judgment;
  const restarts = gateCase.series.flatMap((series) => series.restarts);
  return {
    schema: "review-gate/v1",
    spar_version: VERSION,
    state: judgment.state,
    reasons: judgment.reasons.map(({ message }) => message),
    expect_head: gateCase.head,
    last_reviewed_head: judgment.lastReviewedHead ?? "",
    carried_from: judgment.carriedFrom ?? judgment.chain?.opening.round.carried_from?.head,
    previous_gate_digest: previousDigest,
    rounds: rounds.map(describeRound),
    block_on: gateCase.policy.block_on === "minor" ? undefined : gateCase.policy.block_on,
    ...listFindings(judgment),
    partial_reviews: unlessEmpty(listLimitedReviews(rounds).filter((review) => review.angles_unchecked.length > 0)),
    decisions: unlessEmpty(
      uniqueDecisions(rounds.flatMap(({ round, isSuperseded }) => (!isSuperseded && round.decisions) || [])),
    ),
    not_covered: judgment.notCovered,
    not_reviewed: gateCase.notReviewed.map(({ path, reason }) => ({ path, reason })),
    restarts: unlessEmpty(
      restarts.map((restart) => ({ ...restart, rounds: restart.rounds.map(({ round }) => round) })),
    ),
    uncovered_standpoints: rounds.some(({ round }) => round.standpoints?.length)
      ? describeUncoveredStandpoints(rounds)
      : undefined,
    growth,
    written_at: now,
  };
}

function describeRound({ folder, round, attendance, isSuperseded }: JudgedRound): GateRound {
  const waived = attendance.waived.map(
    ({ reviewer, preset, status, reason, user_quote, quote_source, recorded_at }) => ({
      name: reviewer,
      preset,
      status,
      reason,
      user_quote,
      quote_source,
      recorded_at,
    }),
  );
  return {
    path: folder,
    stage: round.stage,
    sequence: round.sequence,
    base: round.base,
    head: round.head,
    criteria_digest: round.criteria_digest,
    criteria: round.criteria.map(({ name, sha256 }) => ({ name, sha256 })),
    packet_digest: round.packet_sha256,
    config_digest: round.config.digest,
    requested_reviewers: round.requested_reviewers,
    required_reviewers: attendance.required.length,
    completed_required: attendance.completed.length,
    waived_reviewers: unlessEmpty(waived),
    dry_run: round.dry_run,
    counted: round.counted,
    exempt: round.exempt,
    carried_from: round.carried_from?.head,
    superseded: isSuperseded || undefined,
  };
}

function describeUncoveredStandpoints(rounds: readonly JudgedRound[]): Gate["uncovered_standpoints"] {
  return uniqueBy(rounds, ({ round }) => packetKey(round)).flatMap(({ round, attendance: { samePacketRounds } }) =>
    (round.standpoints ?? [])
      .filter(({ reviewer }) => !hasCompleted(reviewer, completedReviews(samePacketRounds)))
      .map(({ reviewer, text }) => ({ reviewer, text, rounds: samePacketRounds.map(nameRound) })),
  );
}
