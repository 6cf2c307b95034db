import type { Static } from "@sinclair/typebox";
import { Gate } from "./gate.ts";
import { Count, Fields, Flag, Literal, Nullable, ObjectId, OneOf, Optional, Text, Texts } from "./parts.ts";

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

const RerunOutcome = OneOf(["started", "busy", "no-run", "needs-approval", "unavailable", "forbidden", "failed"]);
export type RerunOutcome = Static<typeof RerunOutcome>;

const RespondOutput = Fields(
  {
    outcome: OneOf(["ignored", "refused", "recorded", "failed"]),
    rerun: Optional(RerunOutcome),
    messages: Texts,
    answered: Flag,
    /** False if running the job again could get further. */
    finished: Flag,
  },
  { title: "spar respond --json" },
);
export type RespondOutput = Static<typeof RespondOutput>;

export const SCHEMAS = {
  "respond-output": RespondOutput,
  "shared-ref": SharedRef,
  "sync-output": SyncOutput,
  "verify-output": VerifyOutput,
};
