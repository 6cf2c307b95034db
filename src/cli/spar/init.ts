import { FORGES } from "../../setup/ci/forge-setup.ts";
import { applyInit, planInit } from "../../setup/init.ts";
import { UsageError } from "../../support/errors.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { choice, flag, text } from "../options.ts";
import { printNextSteps } from "../print.ts";
import { confirm } from "../prompts.ts";

export const initCommand = defineCommand({
  usage: "init",
  summary: "Find the installed reviewers, and write your configuration; with --ci, set up a required check",
  examples: [
    ["spar init", "Set up; it overwrites nothing"],
    ["spar init --ci github", "Have CI check the reviews that authors run; it needs no key"],
    ["spar init --ci github --reviewers claude,codex", "Review in CI"],
  ],
  options: (parser) =>
    parser.options({
      yes: flag("Do not ask before writing"),
      ci: choice(FORGES, "Write this forge's CI files and the team's .jaekit/spar.toml, not your configuration"),
      source: text("With --ci: where CI gets spar, as OWNER/REPO@REF (GitHub), a git URL with #REF, or a packed .tgz"),
      reviewers: text("With --ci github: review in CI with these, separated by commas"),
    }),
  async run({ yes, ci, source, reviewers }, context) {
    if (ci) {
      const { initCi } = await import("./init-ci.ts");
      await initCi({ forge: ci, source, reviewers, yes }, context);
      return EXIT_CODES.ok;
    }
    if ((source ?? reviewers) !== undefined)
      throw new UsageError("--source and --reviewers need --ci.", { hint: "Add --ci github or --ci gitlab." });
    const { host, stdout, stderr, isInteractive } = context;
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
