import path from "node:path";
import { findingReference } from "../../formats/round-files.ts";
import type { AppealOutput } from "../../formats/schemas/command-output.ts";
import { describeAppeal } from "../../ledger/wording.ts";
import { holdAppeals } from "../../series/appeal/hold.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { JSON_OPTION, positional, REPO_OPTION, SERIES_HELP, text } from "../options.ts";
import { withProgress } from "../progress.ts";
import { styled } from "../terminal.ts";
import { printWaiting, printWhatNext } from "./what-next.ts";

export const appealCommand = defineCommand({
  usage: "appeal [round] [finding]",
  summary: "Have another reviewer judge the defects that you rejected; it spends no round",
  examples: [
    ["spar appeal", "Appeal every rejection that is not decided yet"],
    ["spar appeal 01-candidate codex-F1", "Appeal one"],
  ],
  options: (parser) =>
    parser
      .positional("round", positional("The round's name or folder; it can be left out if the finding's id is unique"))
      .positional("finding", positional("The finding's id, such as codex-F1"))
      .options({ series: text(SERIES_HELP), repo: REPO_OPTION, json: JSON_OPTION }),
  async run({ round, finding, series, repo, json }, context) {
    const named = finding === undefined ? { finding: round } : { round, finding };
    const { folder, ...output } = await withProgress(context.stderr, (onEvent) =>
      holdAppeals({ ...named, series, repo }, context.host, onEvent),
    );
    if (json) context.stdout.json(output);
    else printAppeals(output, context);
    for (const { round: name, reviewer, prompt } of output.pending)
      printWaiting({ folder: path.join(folder, name), reviewer, prompt }, context);
    if (!json && output.pending.length === 0) await printWhatNext(context, { series: folder, repo });
    return appealExitCode(output);
  },
});

export function printAppeals({ appeals }: AppealOutput, { stdout }: Context): void {
  for (const appeal of appeals) {
    stdout.line(
      styled("bold", oneLine(findingReference(appeal.round, appeal.finding))),
      `: ${oneLine(describeAppeal(appeal))}`,
    );
    for (const text of appeal.also_reported ?? []) stdout.line(`  It also reported ${oneLine(text)}`);
  }
}

export function appealExitCode({ appeals, pending }: AppealOutput): number {
  return pending.length > 0 || appeals.some(({ status }) => status === "completed")
    ? EXIT_CODES.ok
    : EXIT_CODES.nobodyCompleted;
}
