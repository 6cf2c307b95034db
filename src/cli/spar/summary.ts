import { readSummaries } from "../../series/summary.ts";
import { defineCommand } from "../command.ts";

export const summaryCommand = defineCommand({
  usage: "summary [rounds..]",
  summary: "Print rounds with their reviewers and findings, as Markdown",
  examples: [["spar summary 01-candidate", "Read one round"]],
  options: (parser) =>
    parser.positional("rounds", {
      type: "string",
      array: true,
      describe: "Names or folders; by default all rounds of the branch",
    }),
  async run({ rounds = [] }, { host, stdout }) {
    stdout.text((await readSummaries(rounds, host)).join("\n"));
  },
});
