import type { Static } from "@sinclair/typebox";
import { CLASSES, GATE_STATES, SEVERITIES, STAGES } from "../vocabulary.ts";
import { CapReport } from "./cap-report.ts";
import { Finding } from "./findings.ts";
import { Appeal, LedgerLine } from "./ledger.ts";
import { Fields, Flag, List, Literal, OneOf, Optional, PositiveCount, Text, Texts } from "./parts.ts";
import { Recheck } from "./result.ts";
import { Purpose, ReviewerRecord } from "./round.ts";

const Lines = Fields({ from: PositiveCount, to: PositiveCount });

const ExcerptLine = Fields({
  kind: OneOf(["context", "added", "removed"]),
  base: Optional(PositiveCount),
  head: Optional(PositiveCount),
  text: Text,
  cited: Flag,
});
export type ExcerptLine = Static<typeof ExcerptLine>;

const Code = Fields({
  /** The lines of the round's diff around the location. If there are none, `no_excerpt` says why. */
  excerpt: List(ExcerptLine),
  no_excerpt: Optional(Text),
  /** How many of the cited lines come after the end of the excerpt. */
  cited_lines_cut: Optional(PositiveCount),
  /** Where that code is in the report's head. It has no lines if they have changed since the round. */
  in_head: Optional(Fields({ path: Text, lines: Optional(Lines) })),
});
export type Code = Static<typeof Code>;

const Standing = OneOf(["open", "advisory", "closed"]);

const CitedCriterion = Fields({
  id: Text,
  text: Text,
  /** It was read from a file that the round's commits do not hold. No format that is posted may show it. */
  local: Flag,
});
export type CitedCriterion = Static<typeof CitedCriterion>;

const ReportFinding = Fields({
  ...Finding.properties,
  status: Standing,
  /** It stands in the way of the gate. A note is neither open nor closed. */
  open: Flag,
  closed: Flag,
  /** A defect that the project's `block_on` lets pass. */
  advisory: Flag,
  state: Text,
  ledger_line: Optional(LedgerLine),
  appeals: List(Appeal),
  /** What the reviewers of later rounds said of it. */
  rechecks: List(Fields({ round: Text, reviewer: Text, verdict: Recheck.properties.verdict, reason: Text })),
  /** The criteria that `link` names, as far as their reviewed text can still be had. */
  criteria: List(CitedCriterion),
});
export type ReportFinding = Static<typeof ReportFinding>;

const ReportGroup = Fields({
  round: Text,
  id: Text,
  status: Standing,
  /** These four are those of the first finding, which is the worst open one if any is. */
  class: OneOf(CLASSES),
  severity: Optional(OneOf(SEVERITIES)),
  location: Text,
  claim: Text,
  reviewers: Texts,
  findings: List(ReportFinding),
  ...Code.properties,
  /** Words in angle brackets are for the user to fill in. */
  triage: List(Fields({ disposition: Text, argv: Texts })),
});
export type ReportGroup = Static<typeof ReportGroup>;

const ReportRound = Fields({
  round: Text,
  stage: OneOf(STAGES),
  label: Optional(Text),
  purpose: Optional(Purpose),
  base: Text,
  head: Text,
  started_at: Text,
  counted: Flag,
  superseded: Flag,
  reviewers: List(ReviewerRecord),
});
export type ReportRound = Static<typeof ReportRound>;

const verdictFields = { state: OneOf(GATE_STATES), reasons: Texts };

const Verdict = Fields(
  {
    ...verdictFields,
    base: Optional(Text),
    block_on: Optional(OneOf(SEVERITIES)),
    require_appeal: Optional(Flag),
    require_quote_to_reject: Optional(Flag),
  },
  { title: "What spar report --verdict reads" },
);
export type Verdict = Static<typeof Verdict>;

const Report = Fields(
  {
    schema: Literal("spar-report/v1"),
    spar_version: Text,
    series: Text,
    /** Set if only one round's findings are shown. The state is the series' all the same. */
    round: Optional(Text),
    head: Text,
    ...verdictFields,
    notes: Texts,
    rounds: List(ReportRound),
    groups: List(ReportGroup),
    /** Left out if records are damaged, because it would read as "no signals". */
    cap_report: Optional(CapReport),
    /** The missing reviewers that the user could go on without. */
    waivable: Optional(List(Fields({ round: Text, reviewer: Text }))),
    /** By how much the user has to extend the code cap before the gate can pass. */
    rounds_lacking: Optional(PositiveCount),
  },
  { title: "spar report --format json (spar-report/v1)" },
);
export type Report = Static<typeof Report>;

export const SCHEMAS = { report: Report, verdict: Verdict };
