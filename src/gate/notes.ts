import type { Gate } from "../formats/schemas/gate.ts";
import { describeLimits, describeOutcome, describeStandpointReport } from "../ledger/wording.ts";
import { isOneOf } from "../support/collections.ts";
import { countOf, shortId } from "../support/wording.ts";
import { listLimitedReviews } from "./attendance.ts";
import type { JudgedRound, Judgment } from "./gate-case.ts";

/** What does not change a gate's state, but whoever relies on it should know. Every view shows this plain text. */
export function describeGateNotes(gate: Gate, { rounds }: Pick<Judgment, "rounds">): string[] {
  return [
    ...(gate.not_covered ? [`this does not cover ${gate.not_covered}`] : []),
    ...describeUserDecisions(gate),
    ...describeSetAside(gate),
    ...listLimitedReviews(rounds).map((review) => `${review.round}: ${review.reviewer} ${describeLimits(review)}`),
    ...rounds.flatMap(describeReviewers),
    ...(gate.uncovered_standpoints ?? []).map(
      ({ reviewer, text }) => `the standpoint of ${reviewer} is uncovered: "${text}"`,
    ),
    ...(gate.not_reviewed ?? []).map(({ path, reason }) => `not reviewed: ${path} (${reason})`),
  ];
}

function describeUserDecisions({ restarts = [], rounds, decisions = [] }: Gate): string[] {
  return [
    ...restarts.map(
      ({ rounds: left, open_findings: open, user_quote }) =>
        `restarted, leaving ${countOf(left.length, "round")} and ${countOf(open, "open finding")} behind: "${user_quote}"`,
    ),
    ...rounds.flatMap(({ sequence, waived_reviewers: waived = [] }) =>
      waived.map(({ name, user_quote }) => `${name} was waived in round ${sequence}: "${user_quote}"`),
    ),
    ...decisions.map(
      ({ settles, user_quote }) => `the reviewers were told of the decision "${settles}": "${user_quote}"`,
    ),
  ];
}

/** The findings that no longer block, and why. */
function describeSetAside(gate: Gate): string[] {
  const { rejected_findings: rejected = [], demoted_findings: demoted = [], lost_fixes: lost = [], fixes } = gate;
  const name = (finding: { round: string; class: string; id: string }) =>
    `${finding.round}: ${finding.class} ${finding.id}`;
  return [
    ...rejected.map((finding) => `${name(finding)} was rejected: ${finding.evidence}`),
    ...demoted.map(
      ({ round, id, reason, location, claim, ...finding }) =>
        `${round}: ${id} was reported as a defect, and is classed as ${finding.class} (${reason}). At ${location}: ${claim}`,
    ),
    ...gate.deferred_findings.map((finding) => `${name(finding)} was deferred to ${finding.to}`),
    ...lost.map(
      (finding) =>
        `${name(finding)} was fixed in ${shortId(finding.commit)}, but that change was not found whole in the reviewed head`,
    ),
    ...(gate.auto_deferred > 0 ? [`${countOf(gate.auto_deferred, "hardening finding")} deferred automatically`] : []),
    ...(fixes && fixes.proved + fixes.attested > 0
      ? [`fixes: ${fixes.proved} proved, ${fixes.attested} attested`]
      : []),
  ];
}

/** A standpoint that could not be checked, and an optional reviewer's discarded answer. Neither is a reason for the gate. */
function describeReviewers({ name, round, isSuperseded }: JudgedRound): string[] {
  return Object.values(isSuperseded ? {} : round.reviewers).flatMap((record) => {
    const wasDiscarded =
      !record.required && isOneOf(["invalid_output", "tool_violation", "workspace_modified"], record.status);
    return wasDiscarded
      ? `${name}: the answer of the optional reviewer ${record.name} was discarded (${describeOutcome(record)})`
      : (record.standpoint_report?.checked === false && describeStandpointReport(record)) || [];
  });
}
