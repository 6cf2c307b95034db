import type { Static } from "@sinclair/typebox";
import { REVIEWER_STATUSES, STAGES } from "../vocabulary.ts";
import { AppliedConfig, Isolation, SettingSource } from "./config.ts";
import {
  Amount,
  Count,
  Dictionary,
  Extensible,
  Fields,
  Flag,
  List,
  Literal,
  Nullable,
  ObjectId,
  OneOf,
  Optional,
  PositiveCount,
  ReviewerName,
  Text,
  Texts,
  Timestamp,
} from "./parts.ts";
import { CriterionVerdict, Recheck, StandpointReport } from "./result.ts";

/** `input_tokens` includes the cached ones, whatever the vendor's own habit. */
export const Usage = Fields({
  input_tokens: Count,
  cached_input_tokens: Count,
  output_tokens: Count,
  /** A list price, where the CLI gives one. */
  cost_usd: Optional(Amount),
});
export type Usage = Static<typeof Usage>;

const Attempt = Fields({
  model: Text,
  status: OneOf(REVIEWER_STATUSES),
  reason: Optional(Text),
  resets: Optional(Text),
  /** No process was started, so it cost nothing. */
  not_started: Optional(Flag),
  packet_transport: Optional(Text),
  elapsed_seconds: Amount,
  started_at: Optional(Text),
  finished_at: Optional(Text),
  part: Optional(PositiveCount),
});
export type Attempt = Static<typeof Attempt>;

/** One part of a packet that was too large for its reviewer, with the answer if the part completed. */
const PartRecord = Fields({
  part: PositiveCount,
  sha256: Text,
  files: Count,
  status: OneOf(REVIEWER_STATUSES),
  reason: Optional(Text),
  /** An earlier round of the packet completed it, and holds its findings. */
  kept: Optional(Flag),
  findings: Optional(Count),
  verdict: Optional(Text),
  angles_checked: Optional(Texts),
  angles_unchecked: Optional(Texts),
  limits: Optional(Text),
  standpoint_report: Optional(Nullable(StandpointReport)),
  criteria_verdicts: Optional(List(CriterionVerdict)),
  rechecks: Optional(List(Recheck)),
});
export type PartRecord = Static<typeof PartRecord>;

export const ReviewerRecord = Fields({
  name: ReviewerName,
  preset: Text,
  isolation: Isolation,
  required: Flag,
  status: OneOf(REVIEWER_STATUSES),
  reason: Optional(Text),
  resets: Optional(Text),
  requested_model: Nullable(Text),
  model_source: Optional(SettingSource),
  observed_model: Nullable(Text),
  fallback_model: Optional(Nullable(Text)),
  fallback_used: Flag,
  effort: Optional(Text),
  effort_source: Optional(SettingSource),
  sandbox: Optional(Extensible(["bubblewrap", "none"])),
  elapsed_seconds: Amount,
  timeout_seconds: Count,
  attempts: List(Attempt),
  usage: Optional(Usage),
  /** Null unless the review completed, so that a failure never reads as no findings. */
  findings: Nullable(Count),
  verdict: Optional(Text),
  angles_checked: Texts,
  angles_unchecked: Texts,
  limits: Optional(Text),
  standpoint: Optional(Nullable(Text)),
  standpoint_report: Optional(Nullable(StandpointReport)),
  criteria_verdicts: Optional(List(CriterionVerdict)),
  rechecks: Optional(List(Recheck)),
  parts: Optional(List(PartRecord)),
  /** Among them, each slip in its answer that was repaired. */
  warnings: Texts,
  agent: Optional(Text),
  recorded_from: Optional(Text),
  workspace_digest: Optional(Text),
});
export type ReviewerRecord = Static<typeof ReviewerRecord>;

/** `name` is the repository path, or the file name if it lies outside. `source` is a path, `built-in` or `found`. */
const DocumentRecord = Fields({ name: Text, source: Text, sha256: Text });
export type DocumentRecord = Static<typeof DocumentRecord>;

const Decision = Fields({ settles: Text, user_quote: Text });
export type Decision = Static<typeof Decision>;

const Standpoint = Fields({ reviewer: Text, text: Text });
export type Standpoint = Static<typeof Standpoint>;

export const omissionFields = {
  path: Text,
  reason: Extensible(["lock-file", "excluded", "binary", "submodule", "lfs", "embedded-data", "too-large", "skipped"]),
};
const Omission = Fields({ ...omissionFields, renamed_from: Optional(Text) });
export type Omission = Static<typeof Omission>;

/** Inside and outside the check paths. */
export const AddedLines = Fields({ check: Count, other: Count });
export type AddedLines = Static<typeof AddedLines>;

/** The criterion ids and rule documents that findings may link to. */
const Links = Fields({ criteria_ids: Texts, rules: List(Fields({ names: Texts, file_name: Text, lines: Count })) });
export type Links = Static<typeof Links>;

/** An earlier defect that a round's reviewers were asked about, with the commit that it was then said to be fixed in. */
const RecheckTarget = Fields({
  finding: Text,
  // Its round is known by these, because sharing can change the name.
  sequence: PositiveCount,
  started_at: Timestamp,
  fix: Optional(ObjectId),
});
export type RecheckTarget = Static<typeof RecheckTarget>;

export const Purpose = Fields({ text: Text, source: Extensible(["author", "commits"]) });
export type Purpose = Static<typeof Purpose>;

/** One file's change, in a form that can be compared without the commits. */
const Fingerprint = Fields({
  path: Text,
  renamed_from: Optional(Text),
  /** The old and the new mode, then the old and the new object id. */
  versions: Text,
  /** A digest of its hunks without their line numbers. Only for text that was on both sides, and was shown. */
  hunks: Optional(Text),
});
export type Fingerprint = Static<typeof Fingerprint>;

/** The branch's whole change at a round's head, which the round covers together with those before it. */
const CoveredChange = Fields({
  files: List(Fingerprint),
  /** A digest of the rule documents and lessons that were found for those files. */
  guidance: Text,
  /** The commits of recorded fixes that the head contains. */
  fixes: List(ObjectId),
});
export type CoveredChange = Static<typeof CoveredChange>;

/** The reviewed head that a partial round builds on, the files that it takes from there, and those that changed only there. */
const CarriedFrom = Fields({ head: ObjectId, files: Texts, withdrawn: Texts });
export type CarriedFrom = Static<typeof CarriedFrom>;

const Round = Fields(
  {
    schema: Literal("review-round/v1"),
    spar_version: Text,
    stage: OneOf(STAGES),
    label: Optional(Text),
    series: Text,
    sequence: PositiveCount,
    repo: Text,
    base: ObjectId,
    head: ObjectId,
    base_tree: ObjectId,
    head_tree: ObjectId,
    /** The branch that --base named, in this round or an earlier one. */
    base_branch: Optional(Text),
    change: Optional(CoveredChange),
    carried_from: Optional(CarriedFrom),
    /** The digest of the diff as the packet shows it. */
    diff_sha256: Text,
    added_lines: Optional(AddedLines),
    omitted: Optional(List(Omission)),
    // Only in a fixes round: what its whole chain has left out so far.
    not_reviewed: Optional(List(Omission)),
    criteria: List(DocumentRecord),
    /** The sha256 of `name NUL sha256 NUL` for each criteria document. */
    criteria_digest: Text,
    rules: List(DocumentRecord),
    /** The documents under review, such as a plan. */
    subjects: List(DocumentRecord),
    questions: Texts,
    decisions: Optional(List(Decision)),
    standpoints: Optional(List(Standpoint)),
    /** The reviewers with a standpoint that had not completed. */
    standpoints_uncovered: Optional(Texts),
    /** The ids on which a loop asked for a verdict. */
    verdicts_on: Optional(Texts),
    rechecks_on: Optional(List(RecheckTarget)),
    /** The commits in the head that could be named as fixes of those. A clone that judges may no longer have them. */
    rechecked_commits: Optional(List(ObjectId)),
    purpose: Optional(Purpose),
    /** The merge base, where rule documents and lessons were looked for, and those of them that could not be shown. */
    guidance_from: Optional(ObjectId),
    guidance_left_out: Optional(Texts),
    /** The commit that --policy-from named. */
    policy_from: Optional(ObjectId),
    /** Those that --check-path added to the project's. */
    extra_check_paths: Optional(Texts),
    /** The rounds that the earlier findings came from. */
    prior: Texts,
    /** The commits of earlier fixes of which this head has lost something. */
    lost_fixes: Optional(List(ObjectId)),
    /** Taken without the purpose. Rounds with the same stage, commits and digest reviewed the same packet. */
    packet_sha256: Text,
    config: AppliedConfig,
    links: Links,
    requested_reviewers: Texts,
    required_reviewers: Texts,
    dry_run: Flag,
    /** It reviewed uncommitted work. */
    scratch: Optional(Flag),
    counted: Flag,
    /** Why a round that is no rerun is not counted. */
    exempt: Optional(Extensible(["after-complete", "skip-paths"])),
    /** The code cap counts from here: a loop began new work on a branch whose gate was complete. */
    restarts_cap: Optional(Flag),
    rerun_of: Texts,
    started_at: Timestamp,
    finished_at: Optional(Text),
    reviewers: Dictionary(Text, ReviewerRecord),
  },
  { title: "round.json (review-round/v1)" },
);
export type Round = Static<typeof Round>;

const Evidence = Fields({ name: Text, text: Text });
/** A named text, such as test output, that a loop puts in the packet because reviewers cannot run code. */
export type Evidence = Static<typeof Evidence>;

export const SCHEMAS = { round: Round, evidence: List(Evidence, { title: "evidence.json" }) };
