import { type Static, Type } from "@sinclair/typebox";
import { SANDBOX_MODES } from "../vocabulary.ts";
import { projectKeys } from "./config.ts";
import { ExactFields, Fields, Flag, List, NonBlankText, OneOf, Optional, PositiveCount, Text, Texts } from "./parts.ts";

const SomeTexts = List(Text, { minItems: 1 });
// Node's timers stop working a little above 24 days.
const Seconds = Type.Integer({ minimum: 1, maximum: 2_000_000 });

const agentFields = {
  preset: Text,
  name: Optional(Text),
  argv: Optional(SomeTexts),
  binary: Optional(NonBlankText),
  model: Optional(Text),
  effort: Optional(Text),
  timeout_seconds: Optional(Seconds),
  env: Optional(List(NonBlankText)),
};

const ReviewerEntry = ExactFields({
  ...agentFields,
  fallback_model: Optional(Text),
  allowed_models: Optional(SomeTexts),
  allowed_efforts: Optional(SomeTexts),
  max_packet_bytes: Optional(PositiveCount),
  max_parts: Optional(PositiveCount),
  required: Optional(Flag),
  sandbox: Optional(OneOf(SANDBOX_MODES)),
  readable: Optional(List(NonBlankText)),
  writable: Optional(List(NonBlankText)),
  network: Optional(Flag),
});
export type ReviewerEntry = Static<typeof ReviewerEntry>;

const UserFile = ExactFields(
  {
    timeout_seconds: Optional(Seconds),
    max_parts: Optional(PositiveCount),
    sandbox: Optional(OneOf(SANDBOX_MODES)),
    reviewers: Optional(List(ReviewerEntry)),
    implementers: Optional(List(ExactFields(agentFields))),
  },
  "The user's spar.toml",
);
export type UserFile = Static<typeof UserFile>;

// `records` says where rounds lie. It is no part of the policy that they are held under.
const ProjectToml = ExactFields({ ...projectKeys, records: Optional(NonBlankText) }, "A project's .jaekit/spar.toml");
export type ProjectToml = Static<typeof ProjectToml>;

const CleanReviewFile = Fields(
  { reviewers: Optional(Texts) },
  { title: "What spar reads of clean-review's config.json" },
);
export type CleanReviewFile = Static<typeof CleanReviewFile>;

export const SCHEMAS = { "user-config": UserFile, "project-config": ProjectToml, "clean-review": CleanReviewFile };
