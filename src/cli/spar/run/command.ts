import path from "node:path";
import { NATIVE_PROMPT } from "../../../engine/run-reviewers.ts";
import { ROUND_FILES } from "../../../formats/round-files.ts";
import type { RunOutput } from "../../../formats/schemas/command-output.ts";
import { findingStates } from "../../../ledger/finding-states.ts";
import { readSeries } from "../../../ledger/read-series.ts";
import type { RecordedRound } from "../../../ledger/series.ts";
import { isSkipped } from "../../../ledger/series.ts";
import { compareSeverity } from "../../../ledger/severity.ts";
import type { RunRequest } from "../../../series/run/request.ts";
import type { RunResult } from "../../../series/run/run-round.ts";
import { runRound } from "../../../series/run/run-round.ts";
import { displayPath } from "../../../support/files.ts";
import { defineCommand } from "../../command.ts";
import type { Context } from "../../context.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { printFindings, printList, printNextSteps, printReviewers } from "../../print.ts";
import { withProgress } from "../../progress.ts";
import { styled } from "../../terminal.ts";
import { printWaiting, printWhatNext } from "../what-next.ts";
import { describeEarlierDefects } from "./earlier-defects.ts";
import { RUN_OPTIONS, runRequestFrom } from "./options.ts";

export const runCommand = defineCommand({
  usage: "run",
  summary: "Have the branch reviewed, and record the round",
  examples: [
    ["spar run", "Review what the branch needs next"],
    ["spar run --criteria SPEC.md", "Judge the change by your own criteria"],
    ["spar run --worktree", "Get a quick opinion on uncommitted work"],
    ["spar run --stage plan --subject PLAN.md", "Review a plan before any code is written"],
  ],
  options: (parser) => parser.options(RUN_OPTIONS),
  async run(args, context) {
    const request = runRequestFrom(args, context.argv);
    const result = await withProgress(context.stderr, (onEvent) => runRound(request, context.host, onEvent));
    const { recorded, isNew } = result;
    if (!isNew) context.stderr.line("No reviewer is left to start for this packet, so nothing was spent.");
    if (args.json) context.stdout.json(runOutputOf(recorded));
    else for (const each of isNew ? [recorded] : result.samePacketRounds) printRound(each, context);
    for (const { folder, reviewer } of result.pending)
      printWaiting({ folder, reviewer, prompt: path.join(folder, reviewer, NATIVE_PROMPT) }, context);
    if (result.pending.length === 0 && !args.json) await printOutlook(result, request, context);
    const hasReview =
      Object.values(recorded.round.reviewers).some(({ status }) => status === "completed") || result.pending.length > 0;
    return hasReview || !isNew || request.dryRun || isSkipped(recorded.round)
      ? EXIT_CODES.ok
      : EXIT_CODES.nobodyCompleted;
  },
});

function runOutputOf({ folder, round, findings }: RecordedRound): RunOutput {
  return { round: folder, reviewers: round.reviewers, findings: findings.toSorted(compareSeverity) };
}

export function printRound(recorded: RecordedRound, { stdout, host }: Context): void {
  const { folder, round, findings } = recorded;
  stdout.line(styled("bold", displayPath(host.cwd, folder)));
  printReviewers(stdout, Object.values(round.reviewers));
  if (findings.length > 0) stdout.line();
  printFindings(stdout, findingStates(recorded));
  const rechecks = round.rechecks_on
    ? describeEarlierDefects(recorded.name, readSeries(path.dirname(folder)).rounds)
    : [];
  if (rechecks.length > 0) stdout.line("\nEarlier defects:");
  printList(stdout, rechecks);
}

async function printOutlook(
  { recorded: { folder }, found }: RunResult,
  request: RunRequest,
  context: Context,
): Promise<void> {
  const { stderr, host } = context;
  const shown = displayPath(host.cwd, folder);
  if (request.dryRun) return stderr.line(`The reviewers would get ${path.join(shown, ROUND_FILES.packet)}.`);
  if (request.snapshot) return printNextSteps(stderr, [{ argv: ["spar", "summary", shown], why: "read the details" }]);
  const series = request.out === undefined ? request.series : path.dirname(folder);
  await printWhatNext(context, { series, repo: request.repo, found });
}
