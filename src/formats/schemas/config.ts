import type { Static } from "@sinclair/typebox";
import { ANGLES, SANDBOX_MODES, SEVERITIES } from "../vocabulary.ts";
import {
  Count,
  ExactFields,
  Fields,
  Flag,
  List,
  NonBlankText,
  Nullable,
  OneOf,
  Optional,
  PositiveCount,
  ReviewerName,
  Text,
  Texts,
} from "./parts.ts";

export const SettingSource = OneOf(["user", "agent", "preset"]);
export const Isolation = OneOf(["verified", "host", "unverified"]);
export type Isolation = Static<typeof Isolation>;

const ReviewerConfig = Fields({
  name: ReviewerName,
  preset: Text,
  isolation: Isolation,
  required: Flag,
  model: Optional(Text),
  model_source: Optional(SettingSource),
  default_model: Optional(Text),
  allowed_models: Optional(Texts),
  fallback_model: Optional(Text),
  effort: Optional(Text),
  effort_source: Optional(SettingSource),
  default_effort: Optional(Text),
  allowed_efforts: Optional(Texts),
  binary: Optional(Text),
  argv: Optional(Texts),
  timeout_seconds: PositiveCount,
  max_packet_bytes: Optional(PositiveCount),
  max_packet_bytes_source: Optional(SettingSource),
  max_parts: Optional(PositiveCount),
  sandbox: Optional(OneOf(SANDBOX_MODES)),
  readable: Optional(Texts),
  writable: Optional(Texts),
  network: Optional(Flag),
  env: Optional(Texts),
});
export type ReviewerConfig = Static<typeof ReviewerConfig>;

const ReviewerIdentity = Fields({ name: ReviewerName, preset: Text });
export type ReviewerIdentity = Static<typeof ReviewerIdentity>;

const Choice = Fields({ reviewer: Text, key: OneOf(["model", "effort"]), value: Text });
export type Choice = Static<typeof Choice>;

const CapCount = Optional(OneOf(["all", "after-findings"]));

/** The keys of a project's file. Each needs a row in config/policy-keys.ts, or that file does not compile. */
export const projectKeys = {
  angles: Optional(List(OneOf(ANGLES), { minItems: 1 })),
  rules: Optional(List(NonBlankText)),
  criteria: Optional(List(NonBlankText)),
  check_paths: Optional(Texts),
  exclude: Optional(Texts),
  caps: Optional(
    ExactFields({ plan: Optional(Count), plan_delta: Optional(Count), code: Optional(Count), count: CapCount }),
  ),
  max_parts: Optional(PositiveCount),
  baseline_rules: Optional(Flag),
  require_proof: Optional(Flag),
  require_quote_to_reject: Optional(Flag),
  require_appeal: Optional(Flag),
  block_on: Optional(OneOf(SEVERITIES)),
  find_rules: Optional(Flag),
  purpose: Optional(OneOf(["none", "commits"])),
  require_reviewed: Optional(Texts),
  carry_reviews: Optional(Flag),
  skip_paths: Optional(Texts),
};

// Every version has recorded these four. The other keys are absent from records that are older than they are.
const policyFields = {
  ...projectKeys,
  angles: List(OneOf(ANGLES)),
  caps: Fields({ plan: Count, plan_delta: Count, code: Count, count: CapCount }),
  check_paths: Texts,
  rules: Texts,
};
const Policy = Fields(policyFields);
/** What a project decides about its reviews. */
export type Policy = Static<typeof Policy>;

export const AppliedConfig = Fields(
  {
    source: Fields({ kind: Text, path: Optional(Text), skipped: Optional(Texts) }),
    override: Nullable(Fields({ kind: Text, names: Texts })),
    choices: Optional(List(Choice)),
    files: List(Fields({ path: Text, sha256: Text })),
    reviewers: List(ReviewerConfig),
    configured_required: Optional(List(ReviewerIdentity)),
    ...policyFields,
    digest: Text,
  },
  { title: "The applied configuration" },
);
export type AppliedConfig = Static<typeof AppliedConfig>;

export const SCHEMAS = { config: AppliedConfig };
