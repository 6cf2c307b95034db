import { type VerifyResult, verifySeries } from "../../ci/verify.ts";
import { displayPath } from "../../support/files.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag, JSON_OPTION, parseCount, REPO_OPTION, SERIES_HELP, text } from "../options.ts";
import { printGateState, printNextSteps, printNotes } from "../print.ts";
import { parseRequired } from "./sharing-options.ts";
import { wordSteps } from "./what-next.ts";

export const verifyCommand = defineCommand({
  usage: "verify",
  summary: "Check a pull request's records by the base's rules: exit 0 complete, 3 degraded, 4 blocked",
  examples: [
    ["spar verify --base origin/main", "Check the head, after spar pull"],
    ["spar verify --base origin/main --require claude,codex", "Also insist on two reviewers"],
  ],
  options: (parser) =>
    parser.options({
      base: {
        ...text("The branch that the change goes into, whose rules apply, such as origin/main"),
        demandOption: true,
      },
      head: text("The commit that has to be reviewed; by default HEAD"),
      series: text(SERIES_HELP),
      require: text("Reviewers that must have completed, separated by commas"),
      "min-reviewers": text("How many required reviewers must have completed"),
      "allow-degraded": flag("Exit 0 if reviewers are missing, as long as one has completed"),
      "allowed-signers": text(
        "The repository path of a file of SSH keys, read at --base; one must have signed the records",
      ),
      repo: REPO_OPTION,
      json: JSON_OPTION,
    }),
  async run(args, context) {
    const { require, "min-reviewers": minimum } = args;
    const request = {
      ...args,
      require: require === undefined ? undefined : parseRequired(require),
      minReviewers: minimum === undefined ? undefined : parseCount(minimum, "--min-reviewers"),
      allowDegraded: args["allow-degraded"],
      allowedSigners: args["allowed-signers"],
    };
    const verified = await verifySeries(request, context.host);
    const { next: _next, series: _series, ...result } = verified;
    if (args.json) context.stdout.json(result);
    else printVerification(verified, context);
    return result.passed ? EXIT_CODES.ok : EXIT_CODES[result.state];
  },
});

export function printVerification(result: VerifyResult, { stdout, stderr, host }: Context): void {
  printGateState(stdout, result.state, result.reasons);
  printNotes(stdout, [...(result.signed_by ? [`signed by ${result.signed_by}`] : []), ...result.notes]);
  if (result.state === "degraded" && result.passed) stderr.line("It passes, because of --allow-degraded.");
  if (result.passed) return;
  const steps = wordSteps(result.next, { series: displayPath(host.cwd, result.series) });
  if (result.rounds.length > 0) {
    stderr.line('On the branch, run "spar pull" and "spar status", do what is left, run "spar push", and check again.');
    printNextSteps(stderr, steps);
    return;
  }
  stderr.line('This clone has no records for the head. After a review, its author shares them with "spar push".');
  printNextSteps(stderr, [{ argv: ["spar", "pull"], why: "if they have been pushed" }, ...steps]);
}
