import path from "node:path";
import { findingReference } from "../../../formats/round-files.ts";
import { DISPOSITIONS } from "../../../formats/vocabulary.ts";
import { describeDisposition } from "../../../ledger/wording.ts";
import { DEFAULT_CHECK_SECONDS, type FixCheck } from "../../../proof/prove-fix.ts";
import { closeSeenFixed } from "../../../series/close-fixed.ts";
import { triageFinding } from "../../../series/triage.ts";
import { isOneOf } from "../../../support/collections.ts";
import { UsageError } from "../../../support/errors.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { defineCommand } from "../../command.ts";
import type { Context } from "../../context.ts";
import { flag, parseCount, positional, SERIES_HELP, text, texts, USER_QUOTE_OPTION } from "../../options.ts";
import { printWhatNext } from "../what-next.ts";
import { printTriaged } from "./print.ts";
import { walkOpenGroups } from "./walk.ts";

export const triageCommand = defineCommand({
  usage: "triage [round] [finding] [disposition]",
  summary: "Close a finding; with no arguments, go through the open ones",
  examples: [
    ["spar triage", "Choose what to do with each open finding"],
    ['spar triage 01-candidate codex-F1 fix --commit HEAD --check "npm test"', "Prove a fix"],
    ['spar triage codex-F1 reject --evidence "parse() checks it"', "Reject a finding"],
    ["spar triage --fixed", "Close what the last round's reviewers found fixed"],
  ],
  options: (parser) =>
    parser
      .positional("round", positional("The round's name or folder; it can be left out if the finding's id is unique"))
      .positional("finding", positional("The finding's id, such as codex-F1"))
      .positional("disposition", { choices: DISPOSITIONS, describe: "What becomes of it" })
      .options({
        commit: text("fix: the commit that fixes it"),
        check: text("fix: a command that spar runs, to see it fail before and pass after"),
        "check-file": texts("fix: a file or folder of the fix that the check needs before it, too"),
        "check-timeout": text(`fix: seconds for each run of the check; by default ${DEFAULT_CHECK_SECONDS}`),
        "failed-before": text("fix, without --check: what failed before"),
        "passed-after": text("fix, without --check: what passes now"),
        evidence: text("reject: what shows that it is wrong"),
        of: text("duplicate: the finding that it repeats"),
        to: text("defer: where it is tracked from now on"),
        "user-quote": USER_QUOTE_OPTION,
        note: text("Anything else to keep in the ledger"),
        group: flag("Also close the rest of its group, of the same class, as duplicates"),
        remember: flag("reject: also add it to .jaekit/lessons.md, for later reviews of that file"),
        fixed: flag("Close every defect that the last round's reviewers all call fixed"),
        series: text(SERIES_HELP),
      }),
  async run(args, context) {
    if (args.fixed) return closeFixed(args, context);
    // With two words, the round was left out.
    const isShort = args.disposition === undefined && isOneOf(DISPOSITIONS, args.finding);
    const [round, finding] = isShort ? [undefined, args.round] : [args.round, args.finding];
    const disposition = DISPOSITIONS.find((each) => each === (isShort ? args.finding : args.disposition));
    if (context.argv.length === 1 && context.isInteractive) {
      await walkOpenGroups(context);
      await printWhatNext(context, {});
      return;
    }
    if (finding === undefined || disposition === undefined) {
      throw new UsageError("spar triage needs a finding and a disposition, or else a terminal and nothing.", {
        hint: '"spar status" lists the open findings, and the command that closes the first.',
      });
    }
    const request = {
      ...args,
      ...{ round, finding, disposition },
      check: checkOf(args),
      failed_before: args["failed-before"],
      passed_after: args["passed-after"],
      user_quote: args["user-quote"],
    };
    const result = await triageFinding(request, context.host);
    printTriaged(context.stdout, result);
    const { recorded } = result;
    if (!recorded.round.scratch) await printWhatNext(context, { series: path.dirname(recorded.folder) });
  },
});

async function closeFixed(args: { series?: string } & Record<string, unknown>, context: Context): Promise<void> {
  const other = Object.keys(args).find(
    (key) => !["_", "$0", "fixed", "series"].includes(key) && args[key] !== undefined,
  );
  if (other)
    throw new UsageError("--fixed takes no finding, and no flag but --series.", { hint: "Run: spar triage --fixed" });
  const { folder, closed } = await closeSeenFixed(args, context.host);
  for (const { round, line } of closed)
    context.stdout.line(oneLine(`${findingReference(round, line.finding)}: ${describeDisposition(line)}`));
  await printWhatNext(context, { series: folder });
}

function checkOf(args: { check?: string; "check-file"?: string[]; "check-timeout"?: string }): FixCheck | undefined {
  const { check: command, "check-file": files, "check-timeout": timeout } = args;
  const timeoutSeconds = timeout === undefined ? undefined : parseCount(timeout, "--check-timeout");
  if (command !== undefined) return { command, files, timeoutSeconds };
  if (!files && !timeoutSeconds) return undefined;
  throw new UsageError(`--check-${files ? "file" : "timeout"} has no meaning without --check.`, {
    hint: "Add --check COMMAND.",
  });
}
