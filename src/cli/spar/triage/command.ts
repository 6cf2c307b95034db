import path from "node:path";
import { DISPOSITIONS } from "../../../formats/vocabulary.ts";
import { DEFAULT_CHECK_SECONDS, type FixCheck } from "../../../proof/prove-fix.ts";
import { triageFinding } from "../../../series/triage.ts";
import { UsageError } from "../../../support/errors.ts";
import { defineCommand } from "../../command.ts";
import { flag, parseCount, positional, text, texts, USER_QUOTE_OPTION } from "../../options.ts";
import { printWhatNext } from "../what-next.ts";
import { printTriaged } from "./print.ts";
import { walkOpenGroups } from "./walk.ts";

export const triageCommand = defineCommand({
  usage: "triage [round] [finding] [disposition]",
  summary: "Close a finding; with no arguments, go through the open ones",
  examples: [
    ["spar triage", "Choose what to do with each open finding"],
    ['spar triage 01-candidate codex-F1 fix --commit HEAD --check "npm test"', "Prove a fix"],
    ['spar triage 01-candidate codex-F1 reject --evidence "parse() checks it"', "Reject a finding"],
  ],
  options: (parser) =>
    parser
      .positional("round", positional("The round's name or folder"))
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
      }),
  async run(args, context) {
    const { round, finding, disposition } = args;
    if (context.argv.length === 1 && context.isInteractive) {
      await walkOpenGroups(context);
      await printWhatNext(context, {});
      return;
    }
    if (round === undefined || finding === undefined || disposition === undefined) {
      throw new UsageError("spar triage needs a round, a finding and a disposition, or else a terminal and nothing.", {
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

function checkOf(args: { check?: string; "check-file"?: string[]; "check-timeout"?: string }): FixCheck | undefined {
  const { check: command, "check-file": files, "check-timeout": timeout } = args;
  const timeoutSeconds = timeout === undefined ? undefined : parseCount(timeout, "--check-timeout");
  if (command !== undefined) return { command, files, timeoutSeconds };
  if (!files && !timeoutSeconds) return undefined;
  throw new UsageError(`--check-${files ? "file" : "timeout"} has no meaning without --check.`, {
    hint: "Add --check COMMAND.",
  });
}
