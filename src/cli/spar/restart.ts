import { restartSeries } from "../../series/restart.ts";
import { countOf } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import { positional, SERIES_HELP, USER_QUOTE_OPTION } from "../options.ts";
import { printWhatNext } from "./what-next.ts";

export const restartCommand = defineCommand({
  usage: "restart [series]",
  summary: "Leave earlier rounds behind, for a branch name that is used again",
  examples: [['spar restart --user-quote "this is new work"', "Start the branch's series over"]],
  options: (parser) =>
    parser.positional("series", positional(SERIES_HELP)).options({ "user-quote": USER_QUOTE_OPTION }),
  async run({ series, "user-quote": userQuote }, context) {
    const { rounds, open_findings: open } = await restartSeries({ series, userQuote }, context.host);
    context.stdout.line(
      `Left ${countOf(rounds.length, "round")} and ${countOf(open, "open finding")} behind. The gate will show that.`,
    );
    await printWhatNext(context, { series });
  },
});
