import path from "node:path";
import { collectRounds } from "../../ci/collect.ts";
import { defineCommand } from "../command.ts";
import { REPO_OPTION, SERIES_HELP, text } from "../options.ts";
import { printRound } from "./run/command.ts";
import { parseRequired } from "./sharing-options.ts";
import { printWhatNext } from "./what-next.ts";

export const collectCommand = defineCommand({
  usage: "collect <folders..>",
  summary: "Join the rounds of jobs that each ran one reviewer into one round",
  examples: [["spar collect rounds/* --require claude,codex", "Record what two jobs have uploaded"]],
  options: (parser) =>
    parser
      .positional("folders", {
        type: "string",
        array: true,
        demandOption: true,
        describe: "Round folders, or folders that hold them",
      })
      .options({
        require: { ...text("The reviewers that the gate requires, separated by commas"), demandOption: true },
        series: text(SERIES_HELP),
        repo: REPO_OPTION,
      }),
  async run(args, context) {
    const recorded = await collectRounds({ ...args, require: parseRequired(args.require) }, context.host);
    if (recorded) {
      printRound(recorded, context);
      await printWhatNext(context, { series: path.dirname(recorded.folder), repo: args.repo });
    } else context.stdout.line("The series has these reviews already.");
  },
});
