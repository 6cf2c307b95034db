import type { Static } from "@sinclair/typebox";
import { CLASSES, GATE_STATES, SEVERITIES, STAGES } from "../vocabulary.ts";
import { Appeal, QuoteSource, waiverFields } from "./ledger.ts";
import { Count, Fields, Flag, List, Literal, Nullable, OneOf, Optional, Text, Texts, Timestamp } from "./parts.ts";
import { AddedLines, omissionFields } from "./round.ts";

const findingFields = { series: Text, round: Text, id: Text, class: OneOf(CLASSES) };

const GateRound = Fields({
  path: Text,
  stage: OneOf(STAGES),
  sequence: Count,
  base: Text,
  head: Text,
  criteria_digest: Text,
  criteria: List(Fields({ name: Text, sha256: Text })),
  packet_digest: Text,
  config_digest: Text,
  requested_reviewers: Texts,
  required_reviewers: Count,
  completed_required: Count,
  waived_reviewers: Optional(List(Fields({ name: Text, ...waiverFields }))),
  dry_run: Flag,
  counted: Flag,
  exempt: Optional(Text),
  carried_from: Optional(Text),
  /** It lies outside the chain, so only its findings and its share of the cap still count. */
  superseded: Optional(Flag),
});
export type GateRound = Static<typeof GateRound>;

export const Gate = Fields(
  {
    schema: Literal("review-gate/v1"),
    spar_version: Text,
    state: OneOf(GATE_STATES),
    reasons: Texts,
    expect_head: Text,
    last_reviewed_head: Text,
    carried_from: Optional(Text),
    /** The sha256 of the file that this one replaced. */
    previous_gate_digest: Nullable(Text),
    rounds: List(GateRound),
    open: Fields({ defect: Count, "requirement-question": Count }),
    open_findings: List(
      Fields({ round: Text, id: Text, class: OneOf(CLASSES), severity: Optional(OneOf(SEVERITIES)) }),
    ),
    /** The value that was applied. Absent for `minor`. */
    block_on: Optional(OneOf(SEVERITIES)),
    advisory_findings: Optional(
      List(Fields({ ...findingFields, severity: OneOf(SEVERITIES), reason: Text, location: Text, claim: Text })),
    ),
    /** The number of hardening findings that spar deferred itself, which are not listed. */
    auto_deferred: Count,
    deferred_findings: List(Fields({ ...findingFields, to: Text, quote_source: Optional(QuoteSource) })),
    /** Findings of any class that have no disposition in force. */
    unhandled_findings: List(Fields(findingFields)),
    /** Also defects and questions that were closed as the duplicate of a finding in another group. */
    rejected_findings: Optional(
      List(
        Fields({
          ...findingFields,
          evidence: Text,
          user_quote: Optional(Text),
          quote_source: Optional(QuoteSource),
          duplicate_of: Optional(Text),
          appeal: Optional(Appeal),
          lost_appeals: Optional(Count),
        }),
      ),
    ),
    demoted_findings: Optional(List(Fields({ ...findingFields, reason: Text, location: Text, claim: Text }))),
    lost_fixes: Optional(List(Fields({ ...findingFields, commit: Text }))),
    /** Completed reviews that left an angle unchecked. */
    partial_reviews: Optional(
      List(Fields({ round: Text, reviewer: Text, angles_unchecked: Texts, limits: Optional(Text) })),
    ),
    /** What reviewers were told that the user has settled. */
    decisions: Optional(List(Fields({ settles: Text, user_quote: Text }))),
    /** What a list of rounds leaves out of the change. */
    not_covered: Optional(Text),
    fixes: Optional(Fields({ proved: Count, attested: Count, rechecked: Optional(Count) })),
    not_reviewed: Optional(List(Fields(omissionFields))),
    /** Each restart, with the number of findings that it left open. */
    restarts: Optional(List(Fields({ rounds: Texts, open_findings: Count, user_quote: Text, recorded_at: Timestamp }))),
    /** Standpoints whose reviewer completed no round of that packet. */
    uncovered_standpoints: Optional(
      List(Fields({ reviewer: Text, text: Text, rounds: List(Fields({ series: Text, round: Text })) })),
    ),
    /** The lines that `fixes` rounds added. `over_hardening` means more inside the check paths than outside. */
    growth: Fields({
      added_lines: AddedLines,
      over_hardening: Flag,
      rounds: List(Fields({ path: Text, base: Text, head: Text, ...AddedLines.properties })),
    }),
    written_at: Text,
    notes: Optional(Texts),
  },
  { title: "gate.json (review-gate/v1)" },
);
export type Gate = Static<typeof Gate>;

export const SCHEMAS = { gate: Gate };
