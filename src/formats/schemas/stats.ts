import type { Static } from "@sinclair/typebox";
import { Amount, Count, Fields, List, Literal, Nullable, Text, Timestamp } from "./parts.ts";

const described = <Schema extends object>(schema: Schema, description: string): Schema => ({ ...schema, description });

const spending = {
  calls: described(
    Count,
    "Each part, fallback and failed try is a call. Each appeal is one. A try that started no process is none.",
  ),
  failed_calls: Count,
  appeal_calls: Count,
  cost_usd: described(Nullable(Amount), "The sum of what was reported. Null if the cost is unknown."),
  calls_of_unknown_cost: described(Count, "Calls that cost_usd may not cover."),
};
const CallTotals = Fields(spending);
export type CallTotals = Static<typeof CallTotals>;

const DefectCounts = Fields({
  found: described(Count, "Groups of findings with a defect. It is the sum of fixed, rejected, deferred and open."),
  fixed: Count,
  rejected: Count,
  deferred: Count,
  open: described(Count, "Not closed, whether or not it blocks."),
  judged_real: described(Count, "The author rejected it, and a judge found it real on appeal."),
  judged_mistaken: described(Count, "The author rejected it, and a judge agreed on appeal."),
});
export type DefectCounts = Static<typeof DefectCounts>;

const ReviewerStats = Fields({
  name: Text,
  ...spending,
  seconds: described(Amount, "The time of its reviews. Appeals are not timed."),
  defects: DefectCounts,
  alone: described(
    Nullable(Fields({ rounds: Count, found: Count, fixed: Count })),
    "Its rounds that another reviewer completed, and the defects in them that no other reported. Null if there are none.",
  ),
});
export type ReviewerStats = Static<typeof ReviewerStats>;

const Figures = Fields({
  series: Count,
  rounds: Count,
  changes: described(
    Fields({
      reviewed: Count,
      blocked: described(Count, "A finding blocked it when it was reported, under that round's policy."),
      with_fixed_defect: Count,
      not_reviewed: described(Count, "No review was completed, or skip_paths let it pass. Not among the reviewed."),
    }),
    "A series is one change, and one more after each restart.",
  ),
  ...spending,
  seconds: described(Amount, "From the start of each round to its last answer. Appeals are not timed."),
  carried: described(
    Fields({
      whole: described(Count, "A lower bound: the reviews that the last gate file of a local series carries whole."),
      rounds: described(Count, "Rounds that carried a part, and reviewed the rest."),
      files: described(Count, "The files whose review those rounds took over."),
    }),
    "Reviews that were reused for new commits, as after a rebase.",
  ),
  defects: DefectCounts,
  reviewers: List(ReviewerStats),
});
export type Figures = Static<typeof Figures>;

const LeftOut = Fields({ source: Text, problem: Text });
/** A folder or ref whose records cannot be read. */
export type LeftOut = Static<typeof LeftOut>;

const Stats = Fields(
  {
    schema: Literal("spar-stats/v1"),
    since: Nullable(Timestamp),
    remote: described(
      Nullable(Fields({ name: Text, problem: Nullable(Text) })),
      "Null if there is no remote. With a problem, only what this clone has is counted.",
    ),
    ...Figures.properties,
    left_out: List(LeftOut),
  },
  { title: "spar stats --json (spar-stats/v1)" },
);
export type Stats = Static<typeof Stats>;

export const SCHEMAS = { stats: Stats };
