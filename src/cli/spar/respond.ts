import { respondToComment } from "../../ci/github/commands/respond.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag, text } from "../options.ts";

const DEFAULT_WORKFLOW = "spar.yml";

export const respondCommand = defineCommand({
  usage: "respond",
  summary: "In a workflow, carry out the /spar command in a pull request's comment",
  examples: [["spar respond --workflow review.yml", "Record the decision, run that workflow again, and answer"]],
  options: (parser) =>
    parser.options({
      workflow: text(`The file of the workflow that has the check; by default ${DEFAULT_WORKFLOW}`),
      json: flag("Print the result as JSON"),
    }),
  async run({ workflow, json }, { host, stdout }) {
    const result = await respondToComment({ workflow: workflow || DEFAULT_WORKFLOW }, host);
    if (json) stdout.json(result);
    else for (const message of result.messages) stdout.line(oneLine(message));
    return result.finished ? EXIT_CODES.ok : EXIT_CODES.problemFound;
  },
});
