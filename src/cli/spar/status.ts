import { verifySeries } from "../../ci/verify.ts";
import type { NextStep, Status } from "../../formats/schemas/command-output.ts";
import type { CommandScope } from "../../gate/steps/command-line.ts";
import { commandLineOf, seriesWordOf } from "../../gate/steps/command-line.ts";
import type { SuggestedStep } from "../../gate/steps/step.ts";
import { openRepository } from "../../git/repository.ts";
import { checkRun } from "../../series/run/run-round.ts";
import type { StatusRequest } from "../../series/status.ts";
import { readStatus } from "../../series/status.ts";
import { groupBy } from "../../support/collections.ts";
import { ignoreUserError, UserError } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { oneLine, shellLine } from "../../support/safe-text.ts";
import { shortId } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { JSON_OPTION, REPO_OPTION, SERIES_HELP, text } from "../options.ts";
import { printFindings, printGateState, printNextSteps, printNotes } from "../print.ts";
import { styled } from "../terminal.ts";
import { wordSteps } from "./what-next.ts";

export const statusCommand = defineCommand({
  usage: "status",
  summary: "Show the rounds, the open findings, what the gate would say, and the next command",
  examples: [["spar status", "Find out what to do next"]],
  options: (parser) =>
    parser.options({
      series: text(SERIES_HELP),
      base: text("The branch that the change goes into; by default the default branch"),
      repo: REPO_OPTION,
      json: JSON_OPTION,
    }),
  async run(args, context) {
    const status = await readCheckedStatus(args, context.host);
    if (args.json) context.stdout.json(status);
    else printStatus(status, context);
    if (!args.json) await mentionIsolatedRuns(args.repo, context);
  },
});

/** The status as it is printed, with its next steps as commands. */
export async function readCheckedStatus(request: StatusRequest, host: Host): Promise<Status> {
  const { scope, next, goesInto: base, ...rest } = await readStatus(request, host);
  const steps = await wordCheckedSteps(next, scope, host);
  const verified =
    base && rest.state === "complete" && (await verifySeries({ ...request, base }, host).catch(ignoreUserError));
  if (!verified || verified.passed) return { ...rest, next: steps };
  const warnings = verified.reasons.map((reason) => `spar verify --base ${base} would not pass: ${reason}`);
  const asGate = steps.map((step) => ({ ...step, why: "write the gate file, which CI does not go by" }));
  return { ...rest, warnings, next: [...wordSteps(verified.next, scope), ...asGate] };
}

/** Plans a run before suggesting it. One that would be refused gives way to the command that gets past that. */
async function wordCheckedSteps(steps: readonly SuggestedStep[], scope: CommandScope, host: Host): Promise<NextStep[]> {
  const [first] = steps;
  const worded = wordSteps(steps, scope);
  if (first?.kind !== "run") return worded;
  const series = scope.mustNameSeries ? seriesWordOf(scope) : undefined;
  try {
    await checkRun(
      {
        stage: first.stage,
        head: first.head,
        policyFrom: first.policyFrom,
        base: first.base ?? scope.mergeBase,
        repo: scope.repo,
        series,
      },
      host,
    );
    return worded;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const why = error.command ? error.message : `it is refused for now. ${error.message} ${error.hint}`;
    return worded.with(0, { argv: [...(error.command ?? commandLineOf(first, scope))], why });
  }
}

function printStatus(status: Status, { stdout, host }: Context): void {
  const caps = status.caps
    .filter(({ stage, counted }) => stage === "code" || counted > 0)
    .map(({ stage, counted, allowed }) => `${counted} of ${allowed} ${stage} rounds`);
  stdout.line(
    styled("bold", displayPath(host.cwd, status.series)),
    ` at ${shortId(status.head)}, ${caps.join(", ")} used`,
  );
  const width = Math.max(...status.rounds.map(({ round }) => round.length));
  for (const { round, base, head, reviewers, counted, exempt, superseded } of status.rounds) {
    const outcomes = Object.entries(reviewers).map(([name, outcome]) => `${name} ${outcome}`);
    const remark = superseded ? "  superseded" : counted ? "" : exempt ? "  not counted" : "  rerun";
    stdout.line(
      `  ${oneLine(round).padEnd(width)}  ${shortId(base)}..${shortId(head)}  ${oneLine(outcomes.join(", "))}`,
      styled("dim", remark),
    );
  }
  for (const [round, findings] of groupBy(status.open_findings, (finding) => finding.round)) {
    stdout.line(`\nOpen in ${oneLine(round)}:`);
    printFindings(stdout, findings);
  }
  printGateState(stdout, status.state, status.reasons, "\nGate: ");
  printNotes(stdout, status.notes);
  for (const warning of status.warnings ?? []) stdout.line(styled("yellow", `Warning: ${oneLine(warning)}`));
  stdout.line();
  printNextSteps(stdout, status.next);
}

/** Their rounds are on other branches, so nothing above shows them. */
async function mentionIsolatedRuns(folder: string | undefined, { host, stdout }: Context): Promise<void> {
  const { listIsolatedRuns } = await import("../../loops/persist/isolated-runs.ts");
  for (const run of await listIsolatedRuns(await openRepository(host, folder))) {
    const command = shellLine(["spar", "status", "--repo", run.folder]);
    const stage = run.state.ending === "done" ? "is done" : "is unfinished";
    stdout.line(`The isolated persist run on the branch ${run.branch} ${stage}. See: ${command}`);
  }
}
