import type { Static } from "@sinclair/typebox";
import { CAP_GROUPS, DISPOSITIONS, EXTENSION_CAUSES, RECHECK_VERDICTS, REVIEWER_STATUSES } from "../vocabulary.ts";
import {
  Count,
  Fields,
  Flag,
  List,
  NonBlankText,
  ObjectId,
  OneOf,
  Optional,
  PositiveCount,
  Text,
  Texts,
  Timestamp,
} from "./parts.ts";
import { Usage } from "./round.ts";

const CheckRun = Fields({ commit: ObjectId, exit_code: Count, output: Text });

/** A check that spar itself saw fail before a fix and pass after it. */
const Proof = Fields({ command: Text, check_files: Texts, before: CheckRun, after: CheckRun });
export type Proof = Static<typeof Proof>;

/** What one reviewer said of a rejection. One that did not complete has the verdict `unknown`. */
export const Appeal = Fields({
  reviewer: Text,
  preset: Text,
  status: OneOf(REVIEWER_STATUSES),
  verdict: OneOf(RECHECK_VERDICTS),
  reason: Text,
  /** The later head that it judged, if a recheck had found the defect there. Only then can `fixed` uphold. */
  head: Optional(ObjectId),
  model: Optional(Text),
  /** No process was started, so it cost nothing. */
  not_started: Optional(Flag),
  /** For the whole call, on the first of its lines. */
  usage: Optional(Usage),
  /** Defects that it reported besides, which no round holds. */
  also_reported: Optional(Texts),
});
export type Appeal = Static<typeof Appeal>;

/** The comment that a `user_quote` was taken from. Like the rest of a record, it is the claim of whoever pushed it. */
export const QuoteSource = Fields({ login: Text, url: Text });
export type QuoteSource = Static<typeof QuoteSource>;

export const LedgerLine = Fields(
  {
    finding: Text,
    disposition: OneOf(DISPOSITIONS),
    auto: Flag,
    commit: Optional(ObjectId),
    /** A reviewed head whose change holds the fix. It still says so when a rebase has renamed the commit. */
    reviewed_head: Optional(ObjectId),
    failed_before: Optional(Text),
    passed_after: Optional(Text),
    proof: Optional(Proof),
    /** For a fix that is closed on the word of a later round's reviewers. */
    rechecked_by: Optional(Texts),
    /** Makes the line the outcome of an appeal, and no disposition. `finding` is then `appeal:ID`, and the rest repeats the rejection. */
    appeal: Optional(Appeal),
    /** With `appeal`: the finding, and those that the judge was shown as the same defect. */
    shown: Optional(Texts),
    evidence: Optional(Text),
    of: Optional(Text),
    reason: Optional(Text),
    to: Optional(Text),
    user_quote: Optional(Text),
    quote_source: Optional(QuoteSource),
    note: Optional(Text),
    recorded_at: Timestamp,
  },
  { title: "A line of ledger.jsonl" },
);
export type LedgerLine = Static<typeof LedgerLine>;

export const waiverFields = {
  preset: Text,
  status: OneOf(REVIEWER_STATUSES),
  reason: Optional(Text),
  user_quote: NonBlankText,
  quote_source: Optional(QuoteSource),
  recorded_at: Timestamp,
};
const Waiver = Fields({ round: Text, reviewer: Text, ...waiverFields }, { title: "A line of waivers.jsonl" });
export type Waiver = Static<typeof Waiver>;

const Extension = Fields(
  {
    stage: OneOf(CAP_GROUPS),
    by: PositiveCount,
    cause: Optional(OneOf(EXTENSION_CAUSES)),
    reason: Optional(Text),
    user_quote: NonBlankText,
    quote_source: Optional(QuoteSource),
    recorded_at: Timestamp,
  },
  { title: "A line of extensions.jsonl" },
);
export type Extension = Static<typeof Extension>;

const Restart = Fields(
  {
    // A round is known by its start as well as its name, which sharing can change. A damaged one has only a name.
    rounds: List(Fields({ round: Text, sequence: Optional(PositiveCount), started_at: Optional(Timestamp) })),
    open_findings: Count,
    user_quote: NonBlankText,
    recorded_at: Timestamp,
  },
  { title: "A line of restarts.jsonl" },
);
export type Restart = Static<typeof Restart>;

const PendingAppeal = Fields(
  {
    lines: List(LedgerLine),
    /** What the reviewer was shown, if that is a later round's code. */
    later: Optional(Fields({ head: ObjectId, head_tree: ObjectId, base_tree: ObjectId })),
  },
  { title: "appeal.json, while a native reviewer owes its answer" },
);
export type PendingAppeal = Static<typeof PendingAppeal>;

export const SCHEMAS = {
  "pending-appeal": PendingAppeal,
  "ledger-line": LedgerLine,
  waiver: Waiver,
  extension: Extension,
  restart: Restart,
};
