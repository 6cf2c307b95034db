import path from "node:path";
import { waiveReviewer } from "../../series/waive.ts";
import { defineCommand } from "../command.ts";
import { requiredPositional, USER_QUOTE_OPTION } from "../options.ts";
import { printWhatNext } from "./what-next.ts";

export const waiveCommand = defineCommand({
  usage: "waive <round> <reviewer>",
  summary: "Go on without a required reviewer, in one round",
  examples: [['spar waive 01-candidate agy --user-quote "skip agy today"', "Record the user's decision"]],
  options: (parser) =>
    parser
      .positional("round", requiredPositional("The round's name or folder"))
      .positional("reviewer", requiredPositional("The reviewer that did not complete"))
      .options({ "user-quote": USER_QUOTE_OPTION }),
  async run({ round, reviewer, "user-quote": userQuote }, context) {
    const recorded = await waiveReviewer({ round, reviewer, userQuote }, context.host);
    context.stdout.line(`${reviewer} is waived in ${recorded.name}.`);
    await printWhatNext(context, { series: path.dirname(recorded.folder) });
  },
});
