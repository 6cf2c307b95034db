import type { Gate } from "../formats/schemas/gate.ts";
import { isBlockingClass, listUnread } from "../formats/vocabulary.ts";
import { lostAppeals } from "../ledger/appeals.ts";
import { isRejection } from "../ledger/disposition-rules.ts";
import {
  describeAppeal,
  describeLimits,
  describeOutcome,
  describeQuote,
  describeStandpointReport,
  withQuoteSource,
} from "../ledger/wording.ts";
import { isOneOf, unique } from "../support/collections.ts";
import { countOf, shortId } from "../support/wording.ts";
import { listLimitedReviews } from "./attendance.ts";
import type { JudgedRound, Judgment } from "./gate-case.ts";

/** What does not change a gate's state, but whoever relies on it should know. Every view shows this plain text. */
export function describeGateNotes(
  gate: Gate,
  { rounds, carriedFrom }: Pick<Judgment, "rounds" | "carriedFrom">,
): string[] {
  return [
    ...(gate.not_covered ? [`this does not cover ${gate.not_covered}`] : []),
    ...(carriedFrom ? [`the review is carried from ${shortId(carriedFrom)}, whose change is the same`] : []),
    ...rounds.flatMap(({ name, round: { carried_from: from }, isSuperseded }) =>
      from && !isSuperseded
        ? `${name}: the review of ${countOf(from.files.length, "file")} is carried from ${shortId(from.head)}`
        : [],
    ),
    ...describeUserDecisions(gate, rounds),
    ...describeSetAside(gate),
    ...rounds.flatMap(describeDissent),
    ...listLimitedReviews(rounds).map((review) => `${review.round}: ${review.reviewer} ${describeLimits(review)}`),
    ...rounds.flatMap(describeReviewers),
    ...describeUnread(rounds),
    ...(gate.uncovered_standpoints ?? []).map(
      ({ reviewer, text }) => `the standpoint of ${reviewer} is uncovered: "${text}"`,
    ),
    ...unique(rounds.flatMap(({ round, isSuperseded }) => (!isSuperseded && round.guidance_left_out) || [])).map(
      (text) => `the reviewers did not get ${text}`,
    ),
    ...(gate.not_reviewed ?? []).map(({ path, reason }) => `not reviewed: ${path} (${reason})`),
  ];
}

function describeUserDecisions(
  { restarts = [], rounds, decisions = [] }: Gate,
  judged: readonly JudgedRound[],
): string[] {
  const states = judged.flatMap((round) => round.states);
  return [
    ...restarts.map(
      ({ rounds: left, open_findings: open, user_quote }) =>
        `restarted, leaving ${countOf(left.length, "round")} and ${countOf(open, "open finding")} behind: "${user_quote}"`,
    ),
    ...rounds.flatMap(({ sequence, waived_reviewers: waived = [] }) =>
      waived.map((waiver) => `${waiver.name} was waived in round ${sequence}: ${describeQuote(waiver)}`),
    ),
    ...decisions.map(({ settles, user_quote }) => {
      const answered = states.find(({ claim, line }) => claim === settles && line?.user_quote === user_quote);
      return `the reviewers were told of the decision "${settles}": ${describeQuote(answered?.line ?? { user_quote })}`;
    }),
  ];
}

/** The findings that no longer block, and why. */
function describeSetAside(gate: Gate): string[] {
  const { rejected_findings: rejected = [], demoted_findings: demoted = [], lost_fixes: lost = [], fixes } = gate;
  const name = (finding: { round: string; class: string; id: string }) =>
    `${finding.round}: ${finding.class} ${finding.id}`;
  return [
    ...(gate.advisory_findings ?? []).map(
      ({ round, id, severity, reason, location, claim }) =>
        `${round}: ${severity} defect ${id} is advisory (${reason}). At ${location}: ${claim}`,
    ),
    ...rejected.map(({ evidence, appeal, lost_appeals: lost, ...finding }) => {
      const backing = [
        finding.user_quote && `the user's words: ${describeQuote(finding)}`,
        appeal && describeAppeal(appeal),
        lost && `after ${countOf(lost, "lost appeal")}`,
      ].filter(Boolean);
      return `${name(finding)} was rejected: ${evidence}${backing.map((text) => ` (${text})`).join("")}`;
    }),
    ...demoted.map(
      ({ round, id, reason, location, claim, ...finding }) =>
        `${round}: ${id} was reported as a defect, and is classed as ${finding.class} (${reason}). At ${location}: ${claim}`,
    ),
    ...gate.deferred_findings.map((finding) =>
      withQuoteSource(`${name(finding)} was deferred to ${finding.to}`, finding),
    ),
    ...lost.map(
      (finding) =>
        `${name(finding)} was fixed in ${shortId(finding.commit)}, but that change was not found whole in the reviewed head`,
    ),
    ...(gate.auto_deferred > 0 ? [`${countOf(gate.auto_deferred, "hardening finding")} deferred automatically`] : []),
    ...(fixes && (fixes.proved || fixes.attested || fixes.rechecked)
      ? [
          `fixes: ${fixes.proved} proved, ${fixes.attested} attested${fixes.rechecked ? `, ${fixes.rechecked} rechecked` : ""}`,
        ]
      : []),
  ];
}

/** What reviewers have said against a closed finding, or reported while hearing an appeal, without reopening anything. */
function describeDissent({ name, states, rechecks = [] }: JudgedRound): string[] {
  return states.flatMap((state) => {
    const { id, line, isClosed, appeals } = state;
    const last = rechecks.findLast(({ finding, verdict }) => finding === id && verdict !== "unknown");
    const isDisputed = isClosed && line?.disposition === "reject" && last?.verdict === "present";
    // A rejection's own note tells of the appeals that it lost.
    const isSetAsideOtherwise = isClosed && line && line.disposition !== "fix" && !isRejection(state, line, states);
    const lost = isSetAsideOtherwise ? lostAppeals(appeals).length : 0;
    return [
      ...(isDisputed
        ? [`${name}: ${last.reviewer} says in ${last.round} that the rejected ${id} is there: ${last.reason}`]
        : []),
      ...(lost > 0 ? [`${name}: ${id} was closed after ${countOf(lost, "lost appeal")}`] : []),
      ...appeals.flatMap(({ appeal }) =>
        (appeal.also_reported ?? []).map(
          (text) => `${name}: in the appeal of ${id}, ${appeal.reviewer} also reported ${text}`,
        ),
      ),
    ];
  });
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

/** What stood under an unknown key or in a discarded answer. It outlasts later reviews, unless one has reported it again. */
function describeUnread(rounds: readonly JudgedRound[]): string[] {
  const isReportedAgain = (text: string, from: number) =>
    rounds
      .slice(from)
      .flatMap(({ states }) => states)
      .filter(({ proposed_class }) => isBlockingClass(proposed_class))
      .some(({ location, claimed_location = location, claim }) =>
        [location, claimed_location].some((place) => text.endsWith(` at ${place}: ${claim}`)),
      );
  return rounds.flatMap(({ name, round }, index) =>
    Object.values(round.reviewers).flatMap(({ name: reviewer, warnings }) =>
      listUnread(warnings).flatMap((text) =>
        isReportedAgain(text, index) ? [] : `${name}: from ${reviewer}, ${text}`,
      ),
    ),
  );
}
