import type { Static } from "@sinclair/typebox";
import { CAP_GROUPS, CLASSES, GATE_STATES, REVIEWER_STATUSES, SEVERITIES, STAGES } from "../vocabulary.ts";
import { Finding } from "./findings.ts";
import { Appeal } from "./ledger.ts";
import { Count, Dictionary, Fields, Flag, List, OneOf, Optional, Text, Texts } from "./parts.ts";
import { ReviewerRecord } from "./round.ts";

const RunOutput = Fields(
  { round: Text, reviewers: Dictionary(Text, ReviewerRecord), findings: List(Finding) },
  { title: "spar run --json" },
);
export type RunOutput = Static<typeof RunOutput>;

/** Words in angle brackets are for the user to fill in. */
const NextStep = Fields({ argv: Texts, why: Text });
export type NextStep = Static<typeof NextStep>;

const ListedFinding = Fields({
  round: Text,
  id: Text,
  group: Text,
  reviewer: Text,
  class: OneOf(CLASSES),
  severity: Optional(OneOf(SEVERITIES)),
  location: Text,
  claim: Text,
});

const Status = Fields(
  {
    series: Text,
    head: Text,
    state: OneOf(GATE_STATES),
    reasons: Texts,
    notes: Texts,
    /** Why `spar verify` would not pass what the gate passes. */
    warnings: Optional(Texts),
    rounds: List(
      Fields({
        round: Text,
        stage: OneOf(STAGES),
        base: Text,
        head: Text,
        counted: Flag,
        exempt: Optional(Text),
        superseded: Flag,
        reviewers: Dictionary(Text, OneOf(REVIEWER_STATUSES)),
      }),
    ),
    open_findings: List(ListedFinding),
    advisory_findings: List(ListedFinding),
    caps: List(Fields({ stage: OneOf(CAP_GROUPS), counted: Count, allowed: Count })),
    next: List(NextStep),
  },
  { title: "spar status --json" },
);
export type Status = Static<typeof Status>;

const Check = Fields({ name: Text, status: OneOf(["ok", "warning", "problem"]), detail: Text, hint: Optional(Text) });
export type Check = Static<typeof Check>;

const Diagnosis = Fields({ ok: Flag, checks: List(Check) }, { title: "spar doctor --json" });
export type Diagnosis = Static<typeof Diagnosis>;

const AppealOutput = Fields(
  {
    appeals: List(Fields({ round: Text, finding: Text, ...Appeal.properties })),
    /** The prompts that native reviewers have yet to answer. */
    pending: List(Fields({ round: Text, reviewer: Text, prompt: Text })),
  },
  { title: "spar appeal --json" },
);
export type AppealOutput = Static<typeof AppealOutput>;

export const SCHEMAS = { "appeal-output": AppealOutput, "run-output": RunOutput, status: Status, doctor: Diagnosis };
