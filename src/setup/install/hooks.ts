import type { JsonObject } from "../../support/json.ts";
import { LINKS_FOLDER } from "./links.ts";

// These commands run in every chat, so the shell alone finds out that there is nothing to do. They are the same for
// every user and project, because Claude Code runs a command once however many settings files hold it.

export interface HookCall {
  program: "jarvis" | "jeffy";
  args: string;
}

export interface Hook extends HookCall {
  event: string;
  matcher?: string;
  timeout?: number;
}

export const HOOKS: readonly Hook[] = [
  { event: "UserPromptSubmit", program: "jarvis", args: "hook UserPromptSubmit" },
  { event: "PostToolUse", program: "jarvis", args: "hook PostToolUse", matcher: "Edit|MultiEdit|Write|NotebookEdit" },
  { event: "Stop", program: "jarvis", args: "hook Stop" },
  { event: "StopFailure", program: "jarvis", args: "hook StopFailure" },
  { event: "Stop", program: "jeffy", args: "hook stop", timeout: 1800 },
];

export const STATUS_LINE: HookCall = { program: "jarvis", args: "statusline" };

/** Ends each command that `spar install` writes, which is how every later version knows its own. */
export const MARK = " # spar install";

const UNLESS_IDLE = {
  jarvis: `d=$PWD; until [ -f "$d/.jarvis/status" ]; do [ -n "$d" ] || exit 0; d=\${d%/*}; done`,
  jeffy: '[ -f "$CLAUDE_PROJECT_DIR/.claude/jeffy-loop.local.md" ] || exit 0',
};

const SETTINGS_FILES = [
  `"\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"`,
  '"$CLAUDE_PROJECT_DIR/.claude/settings.json"',
  '"$CLAUDE_PROJECT_DIR/.claude/settings.local.json"',
];

export function settingsCommand(call: HookCall): string {
  return `${UNLESS_IDLE[call.program]}; ${runIfInstalled(call)}${MARK}`;
}

/** The content of plugin/hooks/hooks.json. Each hook gives way to the same one in a settings file. */
export function pluginHooks(): JsonObject {
  const hooks: Record<string, JsonObject[]> = {};
  for (const hook of HOOKS) {
    const unlessInSettings = `grep -Eqs '"command" *:.*${callPattern(hook)}' ${SETTINGS_FILES.join(" ")} && exit 0`;
    const command = [UNLESS_IDLE[hook.program], unlessInSettings, runIfInstalled(hook)].join("; ");
    hooks[hook.event] = [...(hooks[hook.event] ?? []), hookGroup(hook, command)];
  }
  return { hooks };
}

export function hookGroup({ matcher, timeout }: Hook, command: string): JsonObject {
  return { ...(matcher && { matcher }), hooks: [{ type: "command", command, ...(timeout && { timeout }) }] };
}

/** For grep and JavaScript alike: the call in anyone's command, also through a path such as `bin/jeffy.cjs`. */
export function callPattern({ program, args }: HookCall): string {
  return `${program}[^ ]* ${args}([^A-Za-z]|$)`;
}

function runIfInstalled({ program, args }: HookCall): string {
  return `PATH=$PATH:$HOME/${LINKS_FOLDER}; command -v ${program} >/dev/null || exit 0; exec ${program} ${args}`;
}
