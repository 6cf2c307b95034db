import type { Static } from "@sinclair/typebox";
import { Gate } from "./gate.ts";
import { Count, Fields, Flag, Literal, Nullable, ObjectId, Optional, Text, Texts } from "./parts.ts";

const SharedRef = Fields({ schema: Literal("spar-shared-ref/v1") }, { title: "format.json (spar-shared-ref/v1)" });
export type SharedRef = Static<typeof SharedRef>;

const Tally = Fields({ rounds: Count, lines: Count });
/** New or changed rounds, and new lines of ledgers, waivers, extensions and restarts. */
export type Tally = Static<typeof Tally>;

const SyncOutput = Fields(
  { series: Text, ref: Text, tip: Nullable(ObjectId), received: Tally, sent: Tally },
  { title: "spar pull --json and spar push --json" },
);
export type SyncOutput = Static<typeof SyncOutput>;

const VerifyOutput = Fields(
  {
    ...Gate.properties,
    base: ObjectId,
    require_appeal: Optional(Flag),
    require_quote_to_reject: Optional(Flag),
    signed_by: Optional(Text),
    passed: Flag,
    notes: Texts,
  },
  { title: "spar verify --json" },
);
export type VerifyOutput = Static<typeof VerifyOutput>;

export const SCHEMAS = { "shared-ref": SharedRef, "sync-output": SyncOutput, "verify-output": VerifyOutput };
