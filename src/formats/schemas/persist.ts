import type { Static } from "@sinclair/typebox";
import { CLASSES, GATE_STATES, REVIEWER_STATUSES } from "../vocabulary.ts";
import { Limits } from "./budget.ts";
import { Finding } from "./findings.ts";
import {
  Count,
  ExactFields,
  Fields,
  Flag,
  List,
  Literal,
  NonBlankText,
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
import { ReviewerRecord } from "./round.ts";

const Commit = Fields({ id: ObjectId, tree: ObjectId });
const { usage } = ReviewerRecord.properties;
/** The fields of a `Spending`. 0.1.0 wrote only `usage`. */
const spending = { calls: Optional(Count), calls_of_unknown_cost: Optional(Count), usage };

const Options = Fields({
  base: Optional(Text),
  implementer: Optional(Text),
  reviewers: Optional(Texts),
  jobs: PositiveCount,
  unanimous: Flag,
  skip_trial: Optional(Flag),
  signoff: Optional(Flag),
  until: OneOf(["gate", "consensus"]),
  max_loops: PositiveCount,
  ...Limits.properties,
});
export type PersistOptions = Static<typeof Options>;

/** A seat is named after its reviewer, unless it is one more process of a reviewer that has a seat already. */
const Seat = Fields({ name: ReviewerName, reviewer: ReviewerName, standpoint: Text });
export type Seat = Static<typeof Seat>;

/** `tier` is 1 if three different reviewers hold the seats, 2 if two do, and 3 if one does. */
const VerifierPanel = Fields({ tier: PositiveCount, seats: List(Seat) });
export type VerifierPanel = Static<typeof VerifierPanel>;

const Vote = Fields({
  seat: Text,
  reviewer: Text,
  verdict: OneOf(["pass", "fail", "unknown", "missing"]),
  reason: Text,
});
export type Vote = Static<typeof Vote>;

const Criterion = Fields({ id: Text, text: Text, met: Flag, votes: List(Vote) });
export type Criterion = Static<typeof Criterion>;

const SeatReview = Fields({
  seat: Text,
  status: OneOf(REVIEWER_STATUSES),
  reason: Optional(Text),
  tries: PositiveCount,
  verdicts: List(Fields({ criterion: Text, verdict: OneOf(["pass", "fail", "unknown"]), reason: Text })),
  defects: Texts,
});
export type SeatReview = Static<typeof SeatReview>;

const OpenFinding = Fields({
  round: Text,
  id: Text,
  class: OneOf(CLASSES),
  location: Text,
  claim: Text,
  failure_scenario: Text,
  smallest_fix: Text,
});
export type OpenFinding = Static<typeof OpenFinding>;

const VOTE_DEFECT_STATUSES = ["open", "gone", "recorded"] as const;

/** A defect from a review that is no round. `settled_in` is the final round that voted it gone, or has it on record. */
const VoteDefect = Fields({
  round: Text,
  finding: Finding,
  status: OneOf(VOTE_DEFECT_STATUSES),
  settled_in: Optional(Text),
  /** An earlier run on the branch left it unsettled. */
  is_inherited: Optional(Flag),
});
export type VoteDefect = Static<typeof VoteDefect>;

const FinalRound = Fields({
  round: Optional(Text),
  /** Open defects of earlier rounds, on which the verifiers also vote. */
  rechecks: List(OpenFinding),
  reviews: List(SeatReview),
});
export type FinalRound = Static<typeof FinalRound>;

const JobTask = Fields({
  text: Text,
  /** `open` and `built` are in a worktree of their own. A `queued` task waits for its turn in the working tree. */
  status: OneOf(["open", "built", "queued", "done"]),
  worktree: Optional(Text),
  tree: Optional(ObjectId),
});
export type JobTask = Static<typeof JobTask>;

const Job = Fields({
  kind: OneOf(["criterion", "defects", "verify", "deslop"]),
  /** A criterion's id, or else the kind again. */
  id: Text,
  phase: OneOf(["split", "parallel", "implement", "commit", "judge"]),
  /** Why each attempt failed, and what the implementer said about it. */
  failures: List(Fields({ reasons: Texts, said: Text })),
  /** The failures since the job began, or since the user was last asked. */
  streak: Count,
  /** What the current attempt has said, and what was wrong with it before anyone judged it. */
  said: Text,
  objections: Texts,
  /** The content on which the job last failed. */
  failed_on: Optional(Fields({ tree: ObjectId, was_red: Flag })),
  /** The last vote failed it, although nobody voted `fail`. */
  was_undecided: Optional(Flag),
  tasks: List(JobTask),
  reviews: List(SeatReview),
});
export type Job = Static<typeof Job>;

const CHECK_OUTCOMES = ["passed", "failed", "timed-out", "could-not-run", "untested"] as const;
const VerifyRecord = Fields({ outcome: OneOf(CHECK_OUTCOMES), exit_code: Optional(Count), output: Text });

const GateReading = Fields({
  open: List(OpenFinding),
  /** What blocks the gate beside open findings. */
  obstacles: Texts,
});

const deslopFields = {
  status: OneOf(["wanted", "listed", "regressed", "kept", "undone", "nothing"]),
  items: Texts,
  regression: Optional(Texts),
};

const EndingKind = OneOf([
  "done",
  ...(["time", "budget", "no-implementer", "no-verifier"] as const),
  ...(["criteria", "stuck", "loop-limit", "code-cap", "gate", "repository"] as const),
]);
export type EndingKind = Static<typeof EndingKind>;

const StuckCause = OneOf(["cannot-verify", "wrong-command", "blocked", "undecided", "commit-message"]);
export type StuckCause = Static<typeof StuckCause>;

const PersistState = Fields(
  {
    schema: Literal("spar-persist-state/v1"),
    spar_version: Text,
    started_at: Timestamp,
    branch: Text,
    base: Commit,
    head: Commit,
    options: Options,
    goal: Text,
    /** The --criteria document as it was, and its path if it lies in the repository. */
    source: Optional(Fields({ text: Text, path: Optional(Text) })),
    /** The path of that document while it waits to be committed. `source` gets it afterwards. */
    uncommitted_source: Optional(Text),
    criteria: List(Criterion),
    /** Null until one is proposed. Empty if there is none. */
    verify: Nullable(Text),
    /** Whether the command has been tried before any work. It is not due until the user has given or accepted it. */
    verify_trial: Optional(OneOf(["due", "done"])),
    accepted: Flag,
    guidance: Texts,
    panel: VerifierPanel,
    implementers: List(Fields({ name: Text, lost: Optional(Text) })),
    /** The first is the current one. */
    jobs: List(Job),
    /** What verifiers said against work that they outvoted or sent back. It goes into the next job's prompts. */
    dissent: Texts,
    vote_defects: Optional(List(VoteDefect)),
    // These three are about `head`, and go when it moves.
    check: Optional(VerifyRecord),
    final: Optional(FinalRound),
    gate: Optional(GateReading),
    returns: Count,
    loop_limit: PositiveCount,
    rounds_left: Count,
    /** The number of the series' last round when the run began, or the run whose open defects it took over. */
    after_round: Optional(Count),
    deslop: Optional(Fields({ ...deslopFields, before: Optional(Fields({ commit: ObjectId, defects: Count })) })),
    /** The clean-up reviews of this tree, while too few have completed to agree. */
    slop_reviews: Optional(Fields({ tree: ObjectId, reviews: List(SeatReview), findings: List(Finding) })),
    ...spending,
    agent_calls: Count,
    /** What was running when the state was saved. */
    processes: Texts,
    /** Uncommitted changes in the working tree are the run's own. */
    owns_changes: Flag,
    /** How the last start ended. A killed one has none. */
    ending: Optional(EndingKind),
  },
  { title: "The saved state of spar persist (spar-persist-state/v1)" },
);
export type PersistState = Static<typeof PersistState>;

const PersistReport = Fields(
  {
    schema: Literal("spar-persist-report/v1"),
    outcome: OneOf(["done", "done-degraded", "stopped", "needs-user"]),
    ending: EndingKind,
    /** Why the run asks at once, where more attempts would be in vain. */
    cause: Optional(StuckCause),
    message: Text,
    details: Texts,
    next: List(Fields({ argv: Texts, why: Text })),
    goal: Text,
    base: ObjectId,
    head: ObjectId,
    tier: PositiveCount,
    seats: List(Seat),
    criteria: List(Criterion),
    /** Null unless a final round has voted on the head. */
    score: Nullable(Count),
    /** How often final verification has sent work back. */
    returns: Count,
    changed_files: Texts,
    verify: Fields({
      command: Nullable(Text),
      /** `untested` if there is no command, and `not-run` if it has not run on the head yet. */
      outcome: OneOf([...CHECK_OUTCOMES, "not-run"]),
      exit_code: Optional(Count),
    }),
    deslop: Optional(Fields(deslopFields)),
    ...spending,
    limits: Optional(Limits),
    /** Null until the criteria are accepted. */
    gate: Nullable(Fields({ state: OneOf(GATE_STATES), reasons: Texts, notes: Texts, file: Text })),
    open_findings: List(OpenFinding),
    vote_defects: Optional(
      List(
        Fields({
          ...OpenFinding.properties,
          /** `advisory` is below `block_on` or no defect. `recorded` means that a round has one like it, not yet fixed. */
          status: OneOf([...VOTE_DEFECT_STATUSES, "advisory"]),
          settled_in: Optional(Text),
        }),
      ),
    ),
    /** With --isolate: the run's own branch, and its worktree for as long as that is kept. */
    isolation: Optional(Fields({ branch: Text, worktree: Optional(Text) })),
  },
  { title: "The report of spar persist (spar-persist-report/v1)" },
);
export type PersistReport = Static<typeof PersistReport>;

const CriteriaAnswer = ExactFields(
  { criteria: List(NonBlankText), verify_command: Text },
  "An agent's acceptance criteria for a goal",
);
export type CriteriaAnswer = Static<typeof CriteriaAnswer>;

const TasksAnswer = ExactFields({ tasks: List(NonBlankText) }, "An agent's split of a criterion into tasks");
export type TasksAnswer = Static<typeof TasksAnswer>;

export const SCHEMAS = {
  "persist-state": PersistState,
  "persist-report": PersistReport,
  "persist-criteria": CriteriaAnswer,
  "persist-tasks": TasksAnswer,
};
