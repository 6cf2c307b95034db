import { pullSeries } from "../../ci/pull.ts";
import { describeTally } from "../../ledger/sharing/news.ts";
import { displayPath } from "../../support/files.ts";
import { defineCommand } from "../command.ts";
import { positional, SERIES_HELP } from "../options.ts";
import { EXCHANGE_OPTIONS } from "./sharing-options.ts";
import { printWhatNext } from "./what-next.ts";

export const pullCommand = defineCommand({
  usage: "pull [series]",
  summary: "Merge the records that others have pushed into the local series",
  examples: [
    ["spar pull", "Get the current branch's records"],
    ["spar pull pr-12", "Get those of another series"],
  ],
  options: (parser) => parser.positional("series", positional(SERIES_HELP)).options(EXCHANGE_OPTIONS),
  async run(args, context) {
    const { stdout, host } = context;
    const pulled = await pullSeries(args, host);
    const series = displayPath(host.cwd, pulled.series);
    const received = describeTally(pulled.received);
    if (args.json) stdout.json(pulled);
    else if (!pulled.tip) stdout.line(`The remote has no ${pulled.ref}. Whoever has the records runs: spar push`);
    else stdout.line(received ? `Received ${received} into ${series}.` : `${series} is up to date.`);
    if (received && !args.json) await printWhatNext(context, { series: pulled.series, repo: args.repo });
  },
});
