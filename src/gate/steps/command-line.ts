import path from "node:path";
import type { TextField } from "../../ledger/disposition-rules.ts";
import { flagOf } from "../../ledger/disposition-rules.ts";
import type { StepAction, TriageStep } from "./step.ts";

// Words in angle brackets are for the user to fill in.
const USER_QUOTE = ["--user-quote", "<the user's words>"];
const CHECK = ["--check", "<a command that fails without it>"];
const FIELD_PLACEHOLDERS: Record<TextField, string> = {
  commit: "<the fix>",
  failed_before: "<what failed>",
  passed_after: "<what passes>",
  evidence: "<why it is wrong>",
  of: "<the finding that it repeats>",
  to: "<where it is tracked>",
  user_quote: "<the user's words>",
};

/** What a command line needs in order to work on the same series, base and repository as the one that suggests it. */
export interface CommandScope {
  /** The series' folder. */
  series: string;
  /** A bare command would work on another series. */
  mustNameSeries?: boolean;
  repo?: string;
  /** The branch that the change goes into, if it was named, and the merge base with it. */
  base?: string;
  mergeBase?: string;
}

/** The one place that knows which flags a suggested step takes. */
export function commandLineOf(step: StepAction, scope: CommandScope): string[] {
  if (step.kind === "restore") {
    const git = ["git", ...(scope.repo === undefined ? [] : ["-C", scope.repo])];
    const paths = step.paths.map((file) => `:(top,literal)${file}`);
    return [...git, "restore", "--source", step.source, "--staged", "--worktree", "--", ...paths];
  }
  return step.kind === "set-aside" ? ["mv", step.file, `${step.file}.damaged`] : ["spar", ...wordsOf(step, scope)];
}

/** The series as a command has to name it. A bare word would be read as a branch. */
export function seriesWordOf({ series }: CommandScope): string {
  return series.startsWith(".") || series.includes("/") ? series : `./${series}`;
}

function wordsOf(step: Exclude<StepAction, { kind: "set-aside" | "restore" }>, scope: CommandScope): string[] {
  const { repo } = scope;
  const series = seriesWordOf(scope);
  const named = scope.mustNameSeries ? series : undefined;
  const roundOf = ({ round }: { round: string }) => path.join(repo === undefined ? (named ?? "") : series, round);
  switch (step.kind) {
    case "run":
      return [
        "run",
        ...flags({
          stage: step.stage,
          head: step.head,
          "policy-from": step.policyFrom,
          series: named,
          base: step.base ?? scope.mergeBase,
          repo,
        }),
      ];
    case "gate":
      return ["gate", ...(named ? [named] : []), ...flags({ base: scope.base, repo })];
    case "name-base":
      return ["status", ...flags({ base: step.branch ?? "<the branch to merge into>", series: named, repo })];
    case "appeal":
      return ["appeal", ...flags({ series: named, repo })];
    case "close-fixed":
      return ["triage", "--fixed", ...flags({ series: repo === undefined ? named : series })];
    case "doctor":
      return ["doctor"];
    case "cap-report":
      return ["cap-report", series, ...flags({ repo })];
    case "restart":
      return ["restart", series, ...USER_QUOTE];
    case "extend": {
      const why = step.stage === "code" && { cause: "<cause>", reason: step.by > 1 ? "<why>" : undefined };
      return ["extend", series, ...flags({ stage: step.stage, by: String(step.by), ...why }), ...USER_QUOTE];
    }
    case "record":
      return ["record", roundOf(step), step.reviewer, "--result", "<a file with its answer>"];
    case "waive":
      return ["waive", roundOf(step), step.reviewer, ...USER_QUOTE];
    case "triage":
      return ["triage", roundOf(step), step.finding, step.disposition, ...triageFlags(step)];
  }
}

function triageFlags({ fields, withCheck, withGroup }: TriageStep): string[] {
  const flagsFor = (field: TextField) => {
    if (withCheck && field === "passed_after") return [];
    return withCheck && field === "failed_before" ? CHECK : [flagOf(field), FIELD_PLACEHOLDERS[field]];
  };
  return [...fields.flatMap(flagsFor), ...(withGroup ? ["--group"] : [])];
}

function flags(values: Record<string, string | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
}
