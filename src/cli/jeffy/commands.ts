import path from "node:path";
import type { Host } from "../../support/host.ts";
import { MEGABYTE } from "../../support/wording.ts";
import { type Command, defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag, text } from "../options.ts";
import { printList } from "../print.ts";
import { launchOptions, namesCommand, readProposalNumber } from "./arguments.ts";
import { parseStopEvent } from "./stop-event.ts";

// The loop is imported on use, so that spar's other commands do not pay for it.

export const JEFFY_SUMMARY = "Audit a project and fix one thing at a time, until an independent review agrees";

/** `stopInput` is the Stop hook's standard input, if the caller has read it already. */
export function jeffyCommands(argv: readonly string[], stopInput?: string): Command[] {
  const accept = argv[0] === "accept" && !namesCommand(argv) ? [] : [acceptCommand];
  return [runCommand, startCommand, hookCommand(stopInput), checkCommand, statusCommand, ...accept, cancelCommand];
}

const runCommand = defineCommand({
  usage: "$0 [words..]",
  summary: JEFFY_SUMMARY,
  examples: [
    ["jeffy 15 error handling", "Fifteen iterations, with audits that focus on error handling"],
    ["jeffy --highs", "Find and fix only the worst faults"],
  ],
  options: (parser) =>
    launchOptions(parser)
      .option("implementer", text("Who does the work, if not the first one configured"))
      .option("isolate", flag("Work in a worktree and on a branch of its own, and leave your checkout free")),
  run: async (args, context) =>
    args.isolate
      ? (await import("./run-isolated.ts")).runIsolated(args, context)
      : (await import("./run.ts")).runJeffy(args, context, false),
});

const startCommand = defineCommand({
  usage: "start [words..]",
  summary: "Prepare a run that Claude Code's Stop hook will drive",
  options: launchOptions,
  run: async (args, context) => (await import("./run.ts")).runJeffy(args, context, true),
});

function hookCommand(stopInput?: string): Command {
  return defineCommand({
    usage: "hook <event>",
    summary: "What Claude Code calls when a turn ends",
    options: (parser) => parser.positional("event", { type: "string", choices: ["stop"] }),
    async run(_args, { host, stdout, readStdin }) {
      const { onStop } = await import("../../loops/jeffy/hook.ts");
      const event = parseStopEvent(stopInput ?? (await readStdin(64 * MEGABYTE)).toString());
      const reply = await onStop(event, { ...host, cwd: path.resolve(host.cwd, host.env.CLAUDE_PROJECT_DIR ?? "") });
      if (reply) stdout.json(reply);
    },
  });
}

const checkCommand = defineCommand({
  usage: "check",
  summary: "Make the closing checks, without running the verify command or changing a file",
  options: (parser) => parser,
  async run(_args, { host, stdout }) {
    const obstacles = await (await import("../../loops/jeffy/inspect.ts")).checkClose(await atNewestRun(host));
    stdout.line(obstacles.length > 0 ? "It cannot close:" : "The closing checks hold. The verify command was not run.");
    printList(stdout, obstacles);
    return obstacles.length > 0 ? EXIT_CODES.unfinished : EXIT_CODES.ok;
  },
});

const statusCommand = defineCommand({
  usage: "status",
  summary: "Show the run that is under way, or the last one",
  options: (parser) => parser,
  async run(_args, { host, stdout }) {
    const { describeStatus } = await import("../../loops/jeffy/inspect.ts");
    for (const line of await describeStatus(await atNewestRun(host))) stdout.line(line);
  },
});

const acceptCommand = defineCommand({
  usage: "accept [numbers..]",
  summary: "Turn proposals into tasks, or list them",
  examples: [["jeffy accept 2", "Have the next run carry out the second proposal"]],
  options: (parser) =>
    parser.positional("numbers", { type: "string", array: true, describe: "As the list or a report shows them" }),
  async run({ numbers = [] }, { host, stdout }) {
    const { acceptProposals, listProposals } = await import("../../loops/jeffy/accept.ts");
    const chosen = numbers.map(readProposalNumber);
    const there = await (await import("../../loops/jeffy/isolated.ts")).hostOfBacklog(host);
    const lines = chosen.length > 0 ? await acceptProposals(chosen, there) : listProposals(there);
    for (const line of lines) stdout.line(line);
  },
});

const cancelCommand = defineCommand({
  usage: "cancel",
  summary: "End the run, and keep its work",
  options: (parser) => parser,
  async run(_args, { host, stdout }) {
    const { openProject } = await import("../../loops/jeffy/project.ts");
    const { findOtherRuns } = await import("../../loops/jeffy/launch/questions.ts");
    const { endOrphanedAgent } = await import("../../loops/jeffy/end-run.ts");
    const { dropPausedRun } = await import("../../loops/jeffy/pause.ts");
    const project = await openProject(await atNewestRun(host));
    await endOrphanedAgent(project);
    const runs = findOtherRuns(project, host);
    for (const each of runs) stdout.line(await each.remove());
    if (dropPausedRun(project))
      stdout.line("Dropped the paused run. Its work is kept, and the next launch is a new run.");
    else if (runs.length === 0) stdout.line("No run is under way.");
  },
});

async function atNewestRun(host: Host): Promise<Host> {
  return (await import("../../loops/jeffy/isolated.ts")).hostOfNewestRun(host);
}
