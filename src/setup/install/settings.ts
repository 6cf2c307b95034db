import { asArray, asObject, asText, type JsonObject } from "../../support/json.ts";
import { callPattern, HOOKS, hookGroup, MARK, STATUS_LINE, settingsCommand } from "./hooks.ts";

// Claude Code's settings, with and without our entries. Everything else stays as it is, and where it is.

// Claude Code otherwise redraws the status line only when the chat moves, and a stopped watcher would look alive.
const REFRESH_SECONDS = 10;

/** A hook of ours is brought up to date in place. One that the user wrote for the same call stands in for ours. */
export function withHooks(original: JsonObject): JsonObject {
  const hooks = structuredClone(asObject(original.hooks));
  for (const hook of HOOKS) {
    const groups = asArray(hooks[hook.event]);
    const existing = groups.flatMap(entriesOf).find(({ command }) => asText(command).match(callPattern(hook)));
    if (!existing) hooks[hook.event] = [...groups, hookGroup(hook, settingsCommand(hook))];
    else if (isOurs(existing)) existing.command = settingsCommand(hook);
  }
  return { ...original, hooks };
}

export function hasOwnStatusLine({ statusLine }: JsonObject): boolean {
  return statusLine !== undefined && !isOurs(statusLine);
}

export function withStatusLine(settings: JsonObject): JsonObject {
  if (hasOwnStatusLine(settings)) return settings;
  const ours = { type: "command", command: settingsCommand(STATUS_LINE) };
  const statusLine = { refreshInterval: REFRESH_SECONDS, ...asObject(settings.statusLine), ...ours };
  return { ...settings, statusLine };
}

/** A group, an event or `hooks` itself goes only if our entries were all that it held. */
export function withoutOurs(original: JsonObject): JsonObject {
  const settings = structuredClone(original);
  if (isOurs(settings.statusLine)) delete settings.statusLine;
  const hooks = asObject(settings.hooks);
  for (const [event, groups] of Object.entries(hooks)) {
    if (!asArray(groups).flatMap(entriesOf).some(isOurs)) continue;
    const left = asArray(groups).flatMap(groupWithoutOurs);
    if (left.length > 0) hooks[event] = left;
    else delete hooks[event];
    if (Object.keys(hooks).length === 0) delete settings.hooks;
  }
  return settings;
}

function groupWithoutOurs(group: unknown): unknown[] {
  if (!entriesOf(group).some(isOurs)) return [group];
  const hooks = asArray(asObject(group).hooks).filter((entry) => !isOurs(entry));
  return hooks.length > 0 ? [{ ...asObject(group), hooks }] : [];
}

function entriesOf(group: unknown): JsonObject[] {
  return asArray(asObject(group).hooks).map(asObject);
}

function isOurs(entry: unknown): boolean {
  return asText(asObject(entry).command).endsWith(MARK);
}
