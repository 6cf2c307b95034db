import { hookCommand, statuslineCommand } from "../jarvis/host-commands.ts";
import { logCommand } from "../jarvis/log.ts";
import { onceCommand } from "../jarvis/once.ts";
import { planCommand } from "../jarvis/plan.ts";
import { resetCommand } from "../jarvis/reset.ts";
import { statusCommand } from "../jarvis/status.ts";
import { tickCommand } from "../jarvis/tick.ts";
import { watchCommand } from "../jarvis/watch.ts";
import { main } from "../main.ts";

void main({
  name: "jarvis",
  description: "A navigator beside you while you write code by hand. It points things out, and never edits.",
  epilogue: 'Start with "jarvis watch" in a second terminal.',
  commands: [
    watchCommand,
    tickCommand,
    onceCommand,
    planCommand,
    logCommand,
    statusCommand,
    statuslineCommand,
    resetCommand,
    hookCommand,
  ],
});
