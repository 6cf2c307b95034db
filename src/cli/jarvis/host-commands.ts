import { HOOK_EVENTS } from "../../loops/watch/hooks.ts";
import { defineCommand } from "../command.ts";
import { requiredPositional } from "../options.ts";
import { runHook } from "./hook.ts";
import { printStatusLine } from "./statusline.ts";

// In their usual form bin/jarvis.cjs starts these from entries of their own. Here they get help and usage errors.

export const statuslineCommand = defineCommand({
  usage: "statusline",
  summary: "Print one line for a status bar, about the folder named in the JSON on stdin",
  options: (parser) => parser,
  run: async () => printStatusLine(),
});

export const hookCommand = defineCommand({
  usage: "hook <event>",
  summary: "Take one of Claude Code's hook events from stdin",
  options: (parser) => parser.positional("event", requiredPositional(`One of: ${HOOK_EVENTS.join(", ")}`)),
  run: async ({ event }) => runHook(event),
});
