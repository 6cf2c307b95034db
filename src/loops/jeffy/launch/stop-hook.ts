import path from "node:path";
import { Refusal } from "../../../support/errors.ts";
import { readFileIfExists, resolveSymlinks } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import { asArray, asNumber, asObject, asText, type JsonObject, parseJson } from "../../../support/json.ts";
import { HOOK_TIMEOUT_SECONDS } from "../hook.ts";

/** Refuses unless a chat and its Stop hook are there to drive the run, which would otherwise wait for ever. */
export function requireStopHook(root: string, { env, home, notify }: Host): void {
  if (!env.CLAUDE_CODE_SESSION_ID) {
    throw new Refusal("CLAUDE_CODE_SESSION_ID is not set, so no chat could own this run.", {
      hint: 'Have Claude Code run "jeffy start", or run plain "jeffy" in a terminal.',
    });
  }
  if (env.CLAUDE_PROJECT_DIR && resolveSymlinks(env.CLAUDE_PROJECT_DIR) !== root) {
    throw new Refusal(`The Stop hook looks for a run in ${env.CLAUDE_PROJECT_DIR}, not in this folder.`, {
      hint: "Start there, or open a new chat here.",
    });
  }
  const settings = [
    path.join(env.CLAUDE_CONFIG_DIR || path.join(home, ".claude"), "settings.json"),
    path.join(root, ".claude/settings.json"),
    path.join(root, ".claude/settings.local.json"),
    ...(env.CLAUDE_PLUGIN_ROOT ? [path.join(env.CLAUDE_PLUGIN_ROOT, "hooks/hooks.json")] : []),
  ].map((file) => asObject(parseJson(readFileIfExists(file)?.toString().trim() ?? "")));
  if (settings.findLast((each) => "disableAllHooks" in each)?.disableAllHooks === true) {
    throw new Refusal("Claude Code's hooks are turned off.", { hint: 'Remove "disableAllHooks" from its settings.' });
  }
  const hook = settings.flatMap(stopHooks).find(({ command }) => /jeffy.*\bhook\s+stop\b/.test(asText(command)));
  if (!hook && !settings.some(enablesPlugin)) {
    throw new Refusal("Claude Code has no Stop hook for jeffy.", {
      hint: 'Run "spar install claude", and open a new chat.',
    });
  }
  if (hook && asNumber(hook.timeout) < HOOK_TIMEOUT_SECONDS) {
    notify(
      `Give the Stop hook "timeout": ${HOOK_TIMEOUT_SECONDS}, or Claude Code may cut a long verify command short.`,
    );
  }
}

function stopHooks(settings: JsonObject): JsonObject[] {
  return asArray(asObject(settings.hooks).Stop).flatMap((group) => asArray(asObject(group).hooks).map(asObject));
}

function enablesPlugin({ enabledPlugins }: JsonObject): boolean {
  return Object.entries(asObject(enabledPlugins)).some(
    ([name, isOn]) => /^spar(-review)?@/.test(name) && isOn === true,
  );
}
