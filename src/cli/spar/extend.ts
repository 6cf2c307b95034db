import { CAP_GROUPS, EXTENSION_CAUSES } from "../../formats/vocabulary.ts";
import { extendSeries } from "../../series/extend.ts";
import { countOf } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import { choice, parseCount, requiredPositional, text, USER_QUOTE_OPTION } from "../options.ts";
import { printWhatNext } from "./what-next.ts";

export const extendCommand = defineCommand({
  usage: "extend <series>",
  summary: "Allow more rounds than the cap",
  examples: [
    ['spar extend docs/reviews/login --stage code --by 1 --cause churn --user-quote "one more"', "Add a code round"],
  ],
  options: (parser) =>
    parser.positional("series", requiredPositional("A branch name or a series' folder")).options({
      stage: { ...choice(CAP_GROUPS, "Which cap"), demandOption: true },
      by: { ...text("How many rounds"), demandOption: true },
      cause: choice(EXTENSION_CAUSES, 'For code: why the rounds ran out; "spar cap-report" helps to tell'),
      reason: text("For code: needed for more than one round, or the cause other"),
      "user-quote": USER_QUOTE_OPTION,
    }),
  async run({ series, stage, by, cause, reason, "user-quote": userQuote }, context) {
    const rounds = parseCount(by, "--by");
    const folder = await extendSeries({ series, stage, by: rounds, cause, reason, userQuote }, context.host);
    context.stdout.line(`Added ${countOf(rounds, `${stage} round`)}.`);
    await printWhatNext(context, { series: folder });
  },
});
