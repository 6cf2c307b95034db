import type { Static } from "@sinclair/typebox";
import { CLASSES } from "../vocabulary.ts";
import { Fields, Flag, List, OneOf, Optional, PositiveCount, ReviewerName, Text } from "./parts.ts";
import { reportedFields } from "./result.ts";

export const Finding = Fields({
  ...reportedFields,
  reviewer: ReviewerName,
  /** The id that the reviewer gave it. `id` is `<reviewer>-F<n>`, in the order of reporting. */
  reviewer_id: Text,
  /** The part of the packet whose review reported it. */
  part: Optional(PositiveCount),
  group: Optional(Text),
  class: OneOf(CLASSES),
  class_reason: Text,
  path: Text,
  in_check_paths: Flag,
  location_unreadable: Optional(Flag),
  /** As the reviewer wrote it, if `location` is another spelling. */
  claimed_location: Optional(Text),
  /** The link as it was reported. `link_kind` is `none` if it could not be confirmed. */
  claimed_link_kind: Text,
  claimed_link: Text,
});
export type Finding = Static<typeof Finding>;

export const SCHEMAS = { findings: List(Finding, { title: "findings.json" }) };
