import type { InferredOptionTypes } from "yargs";
import type { Decision } from "../../../formats/schemas/round.ts";
import { STAGES } from "../../../formats/vocabulary.ts";
import type { RunRequest } from "../../../series/run/request.ts";
import { keysOf } from "../../../support/collections.ts";
import { Refusal, UsageError } from "../../../support/errors.ts";
import { choice, flag, JSON_OPTION, parseAssignment, REPO_OPTION, SERIES_HELP, text, texts } from "../../options.ts";
import { REVIEWER_OPTIONS, reviewerOverrides } from "../config.ts";

export const RUN_OPTIONS = {
  stage: choice(STAGES, "What kind of round; by default, whichever the branch needs next"),
  base: text("The commit before the change; by default the merge base, or where the last round ended"),
  head: text("The commit to review; by default HEAD"),
  staged: flag("Review the staged changes, in a scratch series"),
  worktree: flag("Review all uncommitted changes, in a scratch series"),
  purpose: text("What the change is for, and what it alters on purpose; later rounds keep it"),
  "purpose-file": text("A file that says so"),
  criteria: texts("A document with acceptance criteria (AC-1, FR-001, ...)"),
  rules: texts("A document with rules that the change has to keep"),
  subject: texts("A document to review, for the plan stages"),
  question: texts("A question for the reviewers"),
  decision: texts("What the user has settled; follow it with --decision-quote"),
  "decision-quote": texts("The user's own words for that decision"),
  standpoint: texts("NAME=TEXT: one risk for one reviewer to attack"),
  "check-path": texts("A glob of tests and checks, beside the project's"),
  ...REVIEWER_OPTIONS,
  "policy-from": text("Read the project's configuration and its documents at this commit"),
  series: text(SERIES_HELP),
  out: text("The new round's folder; by default the series' next"),
  label: text("A name to keep in the record"),
  "dry-run": flag("Write the packet and the workspace, and start no reviewer"),
  repo: REPO_OPTION,
  json: JSON_OPTION,
};

type RunArguments = InferredOptionTypes<typeof RUN_OPTIONS>;

// Uncommitted work is always a candidate on top of HEAD, in the scratch series.
const NOT_WITH_SNAPSHOT = ["base", "head", "series", "out", "stage"];
const CONFLICTS: Partial<Record<keyof RunArguments, string[]>> = {
  series: ["out"],
  purpose: ["purpose-file"],
  staged: ["worktree", ...NOT_WITH_SNAPSHOT],
  worktree: NOT_WITH_SNAPSHOT,
};

export function runRequestFrom(args: RunArguments, argv: readonly string[]): RunRequest {
  refuseConflicts(args);
  const { reviewers, ...named } = args;
  return {
    ...named,
    ...reviewerOverrides(args),
    snapshot: args.staged ? "staged" : args.worktree ? "worktree" : undefined,
    subjects: args.subject,
    purposeFile: args["purpose-file"],
    questions: args.question,
    standpoints: args.standpoint
      ?.map((each) => parseAssignment(each, "--standpoint"))
      .map(([reviewer, text]) => ({ reviewer, text })),
    decisions: pairDecisions(args, argv),
    checkPaths: args["check-path"],
    policyFrom: args["policy-from"],
    dryRun: args["dry-run"],
  };
}

function refuseConflicts(args: RunArguments): void {
  const given = keysOf(RUN_OPTIONS).filter(
    (key) => args[key] !== undefined && !(key === "stage" && args.stage === "candidate"),
  );
  for (const flag of given) {
    const other = given.find((each) => CONFLICTS[flag]?.includes(each));
    if (other) throw new UsageError(`--${flag} cannot be used with --${other}.`, { hint: "Leave one of them out." });
  }
}

/** yargs forgets the order of different flags, and a quote must never land on another decision. */
function pairDecisions(
  { decision = [], "decision-quote": quotes = [] }: RunArguments,
  argv: readonly string[],
): Decision[] {
  const flags: string[] = [];
  for (let at = 0; at < argv.length; at++) {
    const [, name = "", hasValue] = /^--([\w-]+)(=)?/.exec(argv[at] ?? "") ?? [];
    flags.push(name);
    if (!hasValue && Object.entries(RUN_OPTIONS).some(([key, option]) => key === name && option.nargs === 1)) at++;
  }
  const pairs = flags.filter((name, index) => name === "decision" && flags[index + 1] === "decision-quote").length;
  if (pairs !== decision.length || pairs !== quotes.length) {
    throw new Refusal("Each --decision must be followed at once by its --decision-quote.", {
      hint: `Write: --decision "<what is settled>" --decision-quote "<the user's words>"`,
    });
  }
  return decision.map((settles, index) => ({ settles, user_quote: quotes[index] ?? "" }));
}
