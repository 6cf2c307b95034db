import type { Status } from "../../formats/schemas/command-output.ts";
import { readCheckedStatus } from "../../series/checked-status.ts";
import { groupBy } from "../../support/collections.ts";
import { displayPath } from "../../support/files.ts";
import { oneLine } from "../../support/safe-text.ts";
import { shortId } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { JSON_OPTION, REPO_OPTION, text } from "../options.ts";
import { printFindings, printGateState, printNextSteps } from "../print.ts";
import { styled } from "../terminal.ts";

export const statusCommand = defineCommand({
  usage: "status",
  summary: "Show the rounds, the open findings, what the gate would say, and the next command",
  examples: [["spar status", "Find out what to do next"]],
  options: (parser) =>
    parser.options({
      series: text("The series' folder; by default the branch's"),
      base: text("The branch that the change goes into; by default the default branch"),
      repo: REPO_OPTION,
      json: JSON_OPTION,
    }),
  async run(args, context) {
    const status = await readCheckedStatus(args, context.host);
    if (args.json) context.stdout.json(status);
    else printStatus(status, context);
    return EXIT_CODES.ok;
  },
});

function printStatus(status: Status, { stdout, host }: Context): void {
  const caps = status.caps
    .filter(({ stage, counted }) => stage === "code" || counted > 0)
    .map(({ stage, counted, allowed }) => `${counted} of ${allowed} ${stage} rounds`);
  stdout.line(
    styled("bold", displayPath(host.cwd, status.series)),
    ` at ${shortId(status.head)}, ${caps.join(", ")} used`,
  );
  const width = Math.max(...status.rounds.map(({ round }) => round.length));
  for (const { round, base, head, reviewers, counted, superseded } of status.rounds) {
    const outcomes = Object.entries(reviewers).map(([name, outcome]) => `${name} ${outcome}`);
    const remark = superseded ? "  superseded" : counted ? "" : "  rerun";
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
  stdout.line();
  printNextSteps(stdout, status.next);
}
