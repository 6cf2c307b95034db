import type { Static } from "@sinclair/typebox";
import { Limits, Spending } from "./budget.ts";
import { Finding } from "./findings.ts";
import {
  Amount,
  Count,
  Dictionary,
  ExactFields,
  Fields,
  Flag,
  List,
  Literal,
  NonBlankText,
  ObjectId,
  OneOf,
  Optional,
  PositiveCount,
  Text,
  Texts,
  Timestamp,
} from "./parts.ts";
import { ReviewerRecord } from "./round.ts";

const Mode = OneOf(["Improvement", "High-hunt"]);
export type Mode = Static<typeof Mode>;

const VerifyOutcome = OneOf(["passed", "failed", "timed-out", "could-not-run"]);

const AgentFinding = ExactFields({
  severity: OneOf(["High", "Medium", "Low"]),
  class: OneOf(["runtime", "test", "dev-tooling", "docs", "build-ci"]),
  dimension: Text,
  title: NonBlankText,
  acceptance: NonBlankText,
  consequence: Optional(Text),
});
export type AgentFinding = Static<typeof AgentFinding>;

const everyAnswer = { summary: Text, lessons: Optional(Texts), proposals: Optional(Texts) };

const AuditAnswer = ExactFields(
  {
    ...everyAnswer,
    complete: Flag,
    findings: List(AgentFinding),
    envelope: Optional(Texts),
    inventory: Optional(List(ExactFields({ name: NonBlankText, paths: Texts }))),
    verify_command: Optional(Text),
  },
  "An agent's answer to a jeffy audit",
);
export type AuditAnswer = Static<typeof AuditAnswer>;

const SweepAnswer = ExactFields(
  {
    ...everyAnswer,
    rows: List(ExactFields({ name: Text, result: OneOf(["swept", "unreachable"]), evidence: NonBlankText })),
    findings: List(AgentFinding),
  },
  "An agent's answer to a jeffy sweep",
);
export type SweepAnswer = Static<typeof SweepAnswer>;

const TaskAnswer = ExactFields(
  {
    ...everyAnswer,
    outcome: OneOf(["fixed", "already_fixed", "failed", "blocked", "wrong_command"]),
    findings: Optional(List(AgentFinding)),
  },
  "An agent's answer to a jeffy task",
);
export type TaskAnswer = Static<typeof TaskAnswer>;

const MetricsLine = Fields(
  {
    schema: Literal("jeffy-metrics/v1"),
    run_id: Text,
    at: Timestamp,
    mode: Mode,
    iteration: Count,
    budget: PositiveCount,
    base_head: Optional(ObjectId),
    /** HEAD at this launch, and at earlier ones that wrote no line. */
    launch_heads: Optional(List(ObjectId)),
    kind: OneOf(["audit", "sweep", "task", "evaluation", "close"]),
    item: Text,
    /** That of the journal entry. */
    status: Text,
    seconds: Amount,
    /** Digests of the product. */
    product_before: Text,
    product: Text,
    /** Whether the tasks or the inventory changed. */
    books_changed: Flag,
    verify: Optional(VerifyOutcome),
    /** The audit was full, and left no task open that keeps the run from closing. */
    clean_audit: Optional(Flag),
    /** How many rows the sweep reported on, as swept or as unreachable. */
    rows_swept: Optional(Count),
    failed_attempts: Optional(Count),
    /** The attempt broke the verify command and was reverted, and the task gets one more. */
    reverted: Optional(Flag),
    /** Why the agent says that the verify command is wrong. */
    wrong_command: Optional(Text),
    /** The backlog line of the task that this iteration closed. */
    closed: Optional(Text),
    evaluation: Optional(OneOf(["passed", "failed", "degraded"])),
    evaluated_head: Optional(ObjectId),
    /** The lines of closed tasks that the evaluation found not to be fixed. */
    unmet: Optional(Texts),
    /** A close that no evaluator stands behind. */
    unevaluated: Optional(Flag),
    /** This and the cost are what the agents of this iteration reported. */
    tokens: Optional(Count),
    cost_usd: Optional(Amount),
    /** By the run, up to and with this iteration. */
    spent: Optional(Spending),
  },
  { title: "A line of .jeffy/metrics/<run id>.jsonl" },
);
export type MetricsLine = Static<typeof MetricsLine>;

const Verification = Fields({ command: Text, product: Text, outcome: VerifyOutcome, output: Text, seconds: Amount });
export type Verification = Static<typeof Verification>;

/** What an agent was asked to do, and how things stood before it began. */
const Turn = Fields({
  kind: OneOf(["start", "audit", "sweep", "task", "claim"]),
  /** The task's line, or the names of the rows. */
  subjects: Texts,
  started_at: Timestamp,
  product: Text,
  tree: Optional(ObjectId),
  /** `tree` with the withheld files as they really were. Only a revert reads it. */
  real_tree: Optional(ObjectId),
  head: Optional(ObjectId),
  branch: Optional(Text),
  /** The bytes of each state file, as Latin-1, by path. */
  books: Dictionary(Text, Text),
  agent_process: Optional(Text),
});
export type Turn = Static<typeof Turn>;

const JeffyMemory = Fields(
  {
    schema: Literal("jeffy-memory/v1"),
    run_id: Text,
    mode: Mode,
    base_head: Optional(ObjectId),
    /** How the run stood when it was last launched. `heads` become the `launch_heads` of the metrics. */
    launched: Optional(
      Fields({ iterations: Count, budget: PositiveCount, heads: List(ObjectId), is_resumed: Optional(Flag) }),
    ),
    notes: Texts,
    /** What the verify command printed before a revert, by the id of the task that gets one more try. */
    failing_outputs: Optional(Dictionary(Text, Text)),
    rejected_checkpoints: Count,
    verification: Optional(Verification),
    turn: Optional(Turn),
    /** Where the run last left the working tree. */
    position: Optional(Fields({ head: Optional(ObjectId), branch: Optional(Text) })),
    /** What the run has undone, and the refs that keep it. */
    set_aside: Optional(List(Fields({ ref: Text, paths: Texts }))),
    first_transcript_bytes: Optional(Count),
    limits: Optional(Limits),
    spent: Optional(Spending),
    /** Set while the run waits for the next launch to go on with it. */
    paused: Optional(Fields({ iterations: Count, budget: PositiveCount, focus: Text })),
    /** An evaluation that lacks an unavailable reviewer, and a digest of what it is about. */
    kept_reviews: Optional(Fields({ subject: Text, reviewers: List(ReviewerRecord), findings: List(Finding) })),
  },
  { title: "What a jeffy run keeps outside the project" },
);
export type JeffyMemory = Static<typeof JeffyMemory>;

export const SCHEMAS = {
  "jeffy-audit": AuditAnswer,
  "jeffy-sweep": SweepAnswer,
  "jeffy-task": TaskAnswer,
  "jeffy-metrics": MetricsLine,
  "jeffy-memory": JeffyMemory,
};
