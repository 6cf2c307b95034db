import { readStats } from "../../../report/stats/read-stats.ts";
import { defineCommand } from "../../command.ts";
import { text } from "../../options.ts";
import { EXCHANGE_OPTIONS } from "../sharing-options.ts";
import { printGaps, printStats } from "./print.ts";
import { parseSince } from "./since.ts";

export const statsCommand = defineCommand({
  usage: "stats",
  summary: "Show what reviews have found and cost, in all and for each reviewer",
  examples: [
    ["spar stats", "Count every local and pushed series"],
    ["spar stats --since 2026-03-01", "Count the rounds since that day"],
  ],
  options: (parser) =>
    parser.options({
      since: text("Only rounds from this day (YYYY-MM-DD, in UTC), or from this time with its zone"),
      ...EXCHANGE_OPTIONS,
    }),
  async run({ since, remote, repo, json }, { stdout, stderr, host }) {
    const stats = await readStats({ since: since === undefined ? undefined : parseSince(since), remote, repo }, host);
    if (json) stdout.json(stats);
    else printStats(stdout, stats);
    printGaps(json ? stderr : stdout, stats);
  },
});
