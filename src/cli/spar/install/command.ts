import path from "node:path";
import { AGENTS, planInstall, planUninstall } from "../../../setup/install/plan.ts";
import { defineCommand } from "../../command.ts";
import { choice, flag } from "../../options.ts";
import { findPackageRoot } from "../../package-root.ts";
import { makeChanges } from "./make-changes.ts";

const OPTIONS = {
  project: flag("In this repository, for everyone who works on it, not in your home folder"),
  "dry-run": flag("Show what would change, and change nothing"),
};

export const installCommand = defineCommand({
  usage: "install <agent>",
  summary: "Give your coding agent the skills and hooks for spar, jarvis and jeffy",
  examples: [
    ["spar install claude", "For you, in every project"],
    ["spar install codex --project", "As files to commit"],
  ],
  options: (parser) =>
    parser
      .positional("agent", { choices: AGENTS, demandOption: true, describe: "Claude Code, or Codex" })
      .options({ ...OPTIONS, only: choice(["review"], "Leave out the loops' skills, hooks and status line") }),
  async run({ agent, project, only, "dry-run": isDryRun }, context) {
    const binFolder = path.join(findPackageRoot(), "bin");
    const changes = await planInstall({ agent, project, only, binFolder }, context.host);
    const hasChanged = makeChanges(changes, { isDryRun, ifNone: "Nothing to change: it is installed." }, context);
    if (binFolder.includes("/_npx/"))
      context.host.notify("This copy of spar is in npx's cache. If that is cleared, run this command again.");
    if (hasChanged) context.stderr.line(`Next: start a new ${agent} chat, and ask it to review your branch with spar.`);
  },
});

export const uninstallCommand = defineCommand({
  usage: "uninstall [agent]",
  summary: 'Remove what "spar install" added, and nothing else',
  examples: [["spar uninstall", "From your home folder, for both agents"]],
  options: (parser) => parser.positional("agent", { choices: AGENTS, describe: "By default both" }).options(OPTIONS),
  async run({ agent, project, "dry-run": isDryRun }, context) {
    const changes = await planUninstall({ agent, project }, context.host);
    const ifNone = `Nothing to remove from ${project ? "this project" : "your home folder. For a project, add --project"}.`;
    makeChanges(changes, { isDryRun, ifNone }, context);
  },
});
