import { completedReviews } from "../../gate/attendance.ts";
import { describeStandpointReport } from "../../ledger/wording.ts";
import { writeGate } from "../../series/gate.ts";
import { unique } from "../../support/collections.ts";
import { displayPath } from "../../support/files.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { JSON_OPTION, REPO_OPTION, text } from "../options.ts";
import { printGateState, printNotes } from "../print.ts";
import { printWhatNext } from "./what-next.ts";

export const gateCommand = defineCommand({
  usage: "gate [targets..]",
  summary: "Judge the series and write the gate file: exit 0 complete, 3 degraded, 4 blocked",
  examples: [
    ["spar gate", "Judge the current branch"],
    ["spar gate --base origin/release", "Judge a branch that goes into another than the default branch"],
  ],
  options: (parser) =>
    parser
      .positional("targets", {
        type: "string",
        array: true,
        describe: "A series, or a list of rounds; by default the branch's series",
      })
      .options({
        "expect-head": text("The commit that has to be reviewed; by default HEAD"),
        base: text("The branch that the change goes into; by default the default branch"),
        out: text("The gate file; by default gate.json in the series"),
        repo: REPO_OPTION,
        json: JSON_OPTION,
      }),
  async run(args, context) {
    const { stdout, host } = context;
    const { gate, file, judgment, series } = await writeGate({ ...args, expectHead: args["expect-head"] }, host);
    if (args.json) stdout.json(gate);
    else {
      printGateState(stdout, gate.state, gate.reasons);
      const reviews = completedReviews(judgment.rounds.filter(({ isSuperseded }) => !isSuperseded));
      const standpoints = reviews.flatMap((record) => describeStandpointReport(record) ?? []);
      printNotes(stdout, unique([...gate.notes, ...standpoints]));
    }
    host.notify(`Wrote ${displayPath(host.cwd, file)}.`);
    if (gate.state !== "complete" && !args.json)
      await printWhatNext(context, {
        series: args.targets?.length ? series.path : undefined,
        repo: args.repo,
        base: args.base,
      });
    return EXIT_CODES[gate.state];
  },
});
