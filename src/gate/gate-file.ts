import path from "node:path";
import type { Gate, GateRound } from "../formats/schemas/gate.ts";
import { packetKey, type RecordedRound } from "../ledger/series.ts";
import { uniqueBy } from "../support/collections.ts";
import { VERSION } from "../support/version.ts";
import { completedReviews, hasCompleted } from "./attendance.ts";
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
    previous_gate_digest: previousDigest,
    rounds: rounds.map(describeRound),
    ...describeFindings(rounds),
    not_reviewed: gateCase.notReviewed.map(({ path, reason }) => ({ path, reason })),
    restarts:
      restarts.length > 0
        ? restarts.map((restart) => ({ ...restart, rounds: restart.rounds.map(({ round }) => round) }))
        : undefined,
    uncovered_standpoints: rounds.some(({ round }) => round.standpoints?.length)
      ? describeUncoveredStandpoints(rounds)
      : undefined,
    growth,
    written_at: now,
  };
}

function describeRound({ folder, round, attendance, isSuperseded }: JudgedRound): GateRound {
  const waived = attendance.waived.map(({ reviewer, preset, status, reason, user_quote, recorded_at }) => ({
    name: reviewer,
    preset,
    status,
    reason,
    user_quote,
    recorded_at,
  }));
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
    waived_reviewers: waived.length > 0 ? waived : undefined,
    dry_run: round.dry_run,
    counted: round.counted,
    superseded: isSuperseded || undefined,
  };
}

function describeFindings(rounds: readonly JudgedRound[]) {
  const all = rounds.flatMap((round) =>
    round.states.map(({ id, class: findingClass, line, isOpen }) => ({
      entry: { ...nameRound(round), id, class: findingClass },
      line,
      isOpen,
    })),
  );
  const open = all.filter(({ isOpen }) => isOpen).map(({ entry: { series, ...entry } }) => entry);
  const closedBy = (disposition: string) =>
    all.flatMap(({ entry, line }) => (line?.disposition === disposition && !line.auto ? [{ entry, line }] : []));
  const proved = closedBy("fix").filter(({ line }) => line.proof).length;
  const defects = open.filter((entry) => entry.class === "defect").length;
  return {
    open: { defect: defects, "requirement-question": open.length - defects },
    open_findings: open,
    auto_deferred: all.filter(({ line }) => line?.auto).length,
    deferred_findings: closedBy("defer").map(({ entry, line }) => ({ ...entry, to: line.to ?? "" })),
    unhandled_findings: all.filter(({ line }) => !line).map(({ entry }) => entry),
    rejected_findings: closedBy("reject")
      .filter(({ entry }) => entry.class === "defect")
      .map(({ entry, line }) => ({ ...entry, evidence: line.evidence ?? "", user_quote: line.user_quote })),
    fixes: { proved, attested: closedBy("fix").length - proved },
  };
}

function describeUncoveredStandpoints(rounds: readonly JudgedRound[]): Gate["uncovered_standpoints"] {
  return uniqueBy(rounds, ({ round }) => packetKey(round)).flatMap(({ round, attendance: { samePacketRounds } }) =>
    (round.standpoints ?? [])
      .filter(({ reviewer }) => !hasCompleted(reviewer, completedReviews(samePacketRounds)))
      .map(({ reviewer, text }) => ({ reviewer, text, rounds: samePacketRounds.map(nameRound) })),
  );
}

function nameRound({ folder, name }: RecordedRound): { series: string; round: string } {
  return { series: path.basename(path.dirname(folder)), round: name };
}
