import type { Static } from "@sinclair/typebox";
import { ANGLES, CLASSES, LINK_KINDS, RECHECK_VERDICTS, SEVERITIES } from "../vocabulary.ts";
import { ExactFields, Flag, List, NonBlankText, Nullable, OneOf, Optional, Text } from "./parts.ts";

const YesNo = OneOf(["yes", "no", "unknown"]);

export const reportedFields = {
  id: Text,
  proposed_class: OneOf(CLASSES),
  /** The schema that a reviewer is handed demands it, but a result without it is valid. */
  severity: Optional(OneOf(SEVERITIES)),
  angle: OneOf(ANGLES),
  location: Text,
  claim: Text,
  failure_scenario: NonBlankText,
  evidence: Text,
  link_kind: OneOf(LINK_KINDS),
  link: Text,
  introduced_by_change: YesNo,
  regression: YesNo,
  check_impact: OneOf(["false_pass", "meaning_inverted", "contract_violation", "none"]),
  confidence: OneOf(["high", "medium", "low"]),
  /** Words, not a patch. No rule reads it. */
  smallest_fix: Optional(Text),
};

const ReportedFinding = ExactFields(reportedFields);
export type ReportedFinding = Static<typeof ReportedFinding>;

export const StandpointReport = ExactFields({ checked: Flag, detail: NonBlankText });

export const CriterionVerdict = ExactFields({
  criterion: Text,
  verdict: OneOf(["pass", "fail", "unknown"]),
  reason: Text,
});
export type CriterionVerdict = Static<typeof CriterionVerdict>;

/** A reviewer's word on an earlier finding, which it names as `ROUND/ID`. */
export const Recheck = ExactFields({ finding: Text, verdict: OneOf(RECHECK_VERDICTS), reason: Text });
export type Recheck = Static<typeof Recheck>;

const ReviewResult = ExactFields(
  {
    reviewed_head: Text,
    verdict: OneOf(["no_blocking_findings", "blocking_findings", "could_not_review"]),
    angles_checked: List(ExactFields({ angle: OneOf(ANGLES), result: Text })),
    angles_unchecked: List(ExactFields({ angle: OneOf(ANGLES), reason: Text })),
    findings: List(ReportedFinding),
    limits: Text,
    standpoint_report: Optional(Nullable(StandpointReport)),
    criteria_verdicts: Optional(List(CriterionVerdict)),
    rechecks: Optional(List(Recheck)),
  },
  "A reviewer's result",
);
export type ReviewResult = Static<typeof ReviewResult>;

export const SCHEMAS = { result: ReviewResult };
