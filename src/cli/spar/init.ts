import { applyInit, planInit } from "../../setup/init.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag } from "../options.ts";
import { printNextSteps } from "../print.ts";
import { confirm } from "../prompts.ts";

export const initCommand = defineCommand({
  usage: "init",
  summary: "Find the installed reviewers, and write your configuration",
  examples: [["spar init", "Set up; it overwrites nothing"]],
  options: (parser) => parser.options({ yes: flag("Do not ask before writing") }),
  async run({ yes }, { host, stdout, stderr, isInteractive }) {
    const plan = await planInit(host);
    stdout.line("Reviewers:");
    for (const { name, destination } of plan.reviewers) stdout.line(`  ${name}: ${oneLine(destination)}`);
    if (plan.newConfig && !yes && isInteractive && !(await confirm(`Write them to ${plan.configFile}?`, host))) {
      stdout.line("Nothing was written.");
      return EXIT_CODES.ok;
    }
    applyInit(plan, host);
    stdout.line(plan.newConfig ? `Wrote ${plan.configFile}.` : `Kept ${plan.configFile} as it is.`);
    printNextSteps(stderr, [
      { argv: ["spar", "run"], why: "on a branch with commits to review" },
      { argv: ["spar", "doctor"], why: "check logins and the sandbox first" },
    ]);
    return EXIT_CODES.ok;
  },
});
