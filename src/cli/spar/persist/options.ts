import type { InferredOptionTypes } from "yargs";
import type { PersistRequest } from "../../../loops/persist/request.ts";
import { parseDurationFlag } from "../../../loops/shared/duration.ts";
import { requireText } from "../../../series/user-text.ts";
import { UsageError } from "../../../support/errors.ts";
import { BUDGET_OPTIONS, limitsFrom } from "../../budget-options.ts";
import { choice, flag, JSON_OPTION, parseCount, text } from "../../options.ts";

export const PERSIST_OPTIONS = {
  criteria: text("A spec, or a list of criteria, in place of criteria drawn from the goal"),
  verify: text('The command that has to pass; by default the project\'s tests, and "" for none'),
  "skip-trial": flag("Do not try the verify command first, as when the work is what will make it run"),
  signoff: flag("Add your Signed-off-by line to each commit"),
  implementer: text("A configured implementer, or a preset such as claude or opencode"),
  reviewers: text("The verifiers, separated by commas; by default the configured reviewers"),
  base: text("The branch that the change goes into; by default the default branch"),
  jobs: text("How many tasks of one criterion may be built at once; by default 1"),
  unanimous: flag("Confirm a criterion only if all three verifiers pass it"),
  deslop: flag("At the end, remove the needless code that two verifiers report"),
  until: choice(["gate", "consensus"], "Go on until the gate is not blocked (the default), or stop at the vote"),
  "max-loops": text("Ask after this many failed final verifications; by default 5"),
  "max-time": text("Stop after this long, such as 90s, 45m or 2h"),
  ...BUDGET_OPTIONS,
  isolate: flag("Work in a worktree and on a branch of its own, and leave your checkout free"),
  yes: flag("Accept the criteria and the verify command without being asked"),
  resume: flag("Go on with this branch's run, or with a newer isolated one"),
  branch: text("With --resume: the branch of the isolated run to go on with"),
  guidance: text("With --resume: advice for the implementer"),
  json: JSON_OPTION,
};

type PersistArguments = InferredOptionTypes<typeof PERSIST_OPTIONS> & { goal?: string };

// What "done" means is settled when a run starts.
const FROZEN = ["goal", "criteria", "base", "unanimous", "deslop"] as const;

export function persistRequestFrom(args: PersistArguments): PersistRequest {
  const { resume, goal, criteria, verify, deslop, guidance, base, implementer, unanimous, until } = args;
  const frozen = resume && FROZEN.find((name) => args[name] !== undefined);
  if (frozen) {
    throw new UsageError(`${frozen === "goal" ? "A goal" : `--${frozen}`} cannot be given with --resume.`, {
      hint: "Advise the implementer with --guidance, or start again without --resume.",
    });
  }
  if (guidance !== undefined && !resume)
    throw new UsageError("--guidance needs --resume.", { hint: "For a new run, put it in the goal." });
  if (args.branch !== undefined && !resume)
    throw new UsageError("--branch needs --resume.", { hint: "With --isolate, a new run names its own branch." });
  const count = (name: "jobs" | "max-loops") => ifGiven(args[name], (value) => parseCount(value, `--${name}`));
  return {
    resume,
    isolate: args.isolate,
    branch: args.branch,
    goal,
    criteria,
    verify,
    deslop,
    guidance: ifGiven(guidance, (value) => requireText(value, "--guidance")),
    maxSeconds: ifGiven(args["max-time"], (value) => parseDurationFlag("--max-time", value, "m", 1)),
    options: {
      base,
      implementer,
      reviewers: args.reviewers?.split(","),
      jobs: count("jobs"),
      unanimous,
      skip_trial: args["skip-trial"],
      signoff: args.signoff,
      until,
      max_loops: count("max-loops"),
      ...limitsFrom(args),
    },
  };
}

function ifGiven<T>(value: string | undefined, parse: (value: string) => T): T | undefined {
  return value === undefined ? undefined : parse(value);
}
