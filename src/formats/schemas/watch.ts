import { type Static, Type } from "@sinclair/typebox";
import { CLASSES } from "../vocabulary.ts";
import { Spending } from "./budget.ts";
import {
  Amount,
  Count,
  ExactFields,
  Fields,
  Flag,
  List,
  NonBlankText,
  Nullable,
  ObjectId,
  OneOf,
  Optional,
  PositiveCount,
  Text,
  Texts,
  Timestamp,
} from "./parts.ts";

const Trigger = OneOf(["commit", "risk", "edit", "plan"]);
export type Trigger = Static<typeof Trigger>;

const Interval = OneOf(["active", "idle", "debounce", "backoff"]);
export type Interval = Static<typeof Interval>;

const remarkFields = {
  severity: OneOf(["low", "medium", "high"]),
  class: OneOf(CLASSES),
  location: Text,
  claim: Text,
  failure_scenario: Text,
  reviewers: Texts,
  /** How other reviewers put it. Their findings were taken for the same, and may not be. */
  also: Optional(List(Fields({ location: Text, claim: Text }))),
};
const Remark = Fields(remarkFields);
export type Remark = Static<typeof Remark>;
export type RemarkSeverity = Remark["severity"];

const LoggedRemark = Fields(
  {
    time: Timestamp,
    /** What was reviewed, such as "your edits to cart.js". */
    change: Text,
    ...remarkFields,
    /** A digest of the file's path and the cited lines. */
    code: Text,
    /** Why it was not spoken. */
    withheld: Optional(OneOf(["threshold", "repeat"])),
  },
  { title: "A line of .jarvis/log.jsonl" },
);
export type LoggedRemark = Static<typeof LoggedRemark>;

const ItemNews = Fields({ item: Text, standing: OneOf(["done", "advanced", "open", "unsupported"]), reason: Text });
export type ItemNews = Static<typeof ItemNews>;

/** `items` are those whose standing has changed. `complete` is the suggestion to stop. */
const PlanNews = Fields({ ticked: Count, total: Count, items: List(ItemNews), complete: Flag });
export type PlanNews = Static<typeof PlanNews>;

const Authorship = Fields({ agent_lines: Count, new_lines: Count });
export type Authorship = Static<typeof Authorship>;

const TickOutput = Fields(
  {
    action: OneOf(["reviewed", "deferred", "quiet", "failed"]),
    trigger: Nullable(Trigger),
    next_wake_seconds: Count,
    /** `debounce` if deferred, `backoff` if failed, `active` after a review, in warm-up or with a dirty tree, else `idle`. */
    interval: Interval,
    findings: List(Remark),
    /** Findings below the threshold, or made before about the same code. */
    withheld: Count,
    /** Why a review waits, which reviewer failed, or why the tick was skipped. */
    notes: Texts,
    /** The user has spoken to their agent within `debounce`. */
    chatting: Flag,
    plan: Optional(PlanNews),
    mirror: Optional(Authorship),
    /** Only with the actions `reviewed` and `failed`. */
    spent_today: Optional(Spending),
    /** Files that keep changing, and are left out of reviews until they rest. */
    set_aside: Optional(Texts),
  },
  { title: "jarvis tick --json" },
);
export type TickOutput = Static<typeof TickOutput>;

/** Checked on reading, because it reaches git. */
const FileVersion = Type.String({ pattern: "^([0-7]{6} ([0-9a-f]{40}|[0-9a-f]{64}))?$" });

const PlanMemory = Fields({
  /** The head when the plan was first seen. Null before the first commit. */
  base: Nullable(ObjectId),
  items: List(Fields({ text: Text, verdict: OneOf(["pass", "fail", "unknown"]), ticked: Flag })),
  /** The digest of the checklist that had its whole-plan review. */
  closed: Optional(Text),
});
export type PlanMemory = Static<typeof PlanMemory>;

const WithheldEntry = Fields({
  path: Text,
  rawPath: Text,
  reason: OneOf(["credential-file", "credential-inside", "ignored", "ignore-rules", "excluded"]),
  version: FileVersion,
});

const BusyFile = Fields({
  path: Text,
  version: FileVersion,
  /** When it was first seen changing and when it was last written, in epoch seconds. */
  since: Amount,
  edited: Amount,
  /** How many ticks found it changed. */
  changes: Count,
  /** It has gone on changing for longer than a review waits, and the user has been told. */
  restless: Flag,
});
export type BusyFile = Static<typeof BusyFile>;

const WatchMemory = Fields(
  {
    /** For each uncommitted file, the version last reviewed and the committed version that it changed. */
    files: List(Fields({ path: Text, version: FileVersion, over: FileVersion })),
    /** Digests of the file versions that were reviewed. Oldest first, like the next two. */
    contents: Texts,
    heads: List(Type.String({ pattern: "^([0-9a-f]{40}|[0-9a-f]{64}|none)$" })),
    remarks: Texts,
    plan: Optional(PlanMemory),
    /** What the last snapshot withheld, and a digest of all that decided it. */
    withheld: Optional(Fields({ of: Text, files: List(WithheldEntry) })),
    busy: Optional(List(BusyFile)),
  },
  { title: ".jarvis/reviewed.json" },
);
export type WatchMemory = Static<typeof WatchMemory>;

const DailySpending = Fields({ day: Text, spent: Spending }, { title: ".jarvis/spent.json" });
export type DailySpending = Static<typeof DailySpending>;

const PlanDraft = ExactFields(
  {
    goal: NonBlankText,
    scope: Texts,
    approach: Texts,
    open_questions: Texts,
    items: List(NonBlankText),
    /** The number of the item to begin with, from 1. */
    start: PositiveCount,
  },
  "An agent's draft of a plan",
);
export type PlanDraft = Static<typeof PlanDraft>;

export const SCHEMAS = {
  "jarvis-tick": TickOutput,
  "jarvis-reviewed": WatchMemory,
  "jarvis-log": LoggedRemark,
  "jarvis-spent": DailySpending,
  "jarvis-plan-draft": PlanDraft,
};
