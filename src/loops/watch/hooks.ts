import path from "node:path";
import { isInside, removeTree, resolveSymlinks } from "../../support/files.ts";
import { asArray, asObject, asText, type JsonObject } from "../../support/json.ts";
import { logAgentEdit } from "./agent-lines.ts";
import { findStateFolder, readStateFile, type StateFolder } from "./state/folder.ts";
import { readStatus } from "./state/status.ts";
import { writeStateFile } from "./state/write.ts";

export const HOOK_EVENTS = ["UserPromptSubmit", "PostToolUse", "Stop", "StopFailure"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

// A host's loop wakes jarvis with a prompt. If that counted as chat, every review would wait for ever.
const WAKE_PROMPT = /^\s*(?:\/loop\b.*)?\/(?:[\w-]+:)?jarvis\b|\bjarvis tick\b/i;

/** Accepts `PostToolUse` and `post-tool-use` alike. */
export function findHookEvent(name: string): HookEvent | undefined {
  return HOOK_EVENTS.find((event) => event.toLowerCase() === name.replace(/[-_]/g, "").toLowerCase());
}

/** Takes one of Claude Code's events. Where jarvis has never woken it writes nothing. */
export function handleHook(name: HookEvent, event: JsonObject, { cwd, now }: { cwd: string; now: number }): void {
  const folder = path.resolve(cwd, asText(event.cwd));
  if (name === "PostToolUse") {
    noteEdit(event, folder);
    return;
  }
  const state = findStateFolder(folder);
  if (!state) return;
  if (name !== "UserPromptSubmit") noteStop(state, event, now);
  else if (!WAKE_PROMPT.test(asText(event.prompt))) writeStateFile(state.chat, `${now}\n`);
}

/** When the user last spoke to their agent, or 0. */
export function readChatTime(state: StateFolder): number {
  return Number(readStateFile(state.chat)) || 0;
}

export function flagStopped(state: StateFolder, now: number): void {
  writeStateFile(state.stopped, `${Math.floor(now)}\n`);
}

/** The edit counts in the working tree that holds the file, which need not be the agent's own. */
function noteEdit(event: JsonObject, folder: string): void {
  const input = asObject(event.tool_input);
  const file = resolveSymlinks(path.resolve(folder, asText(input.file_path ?? input.notebook_path)));
  const state = findStateFolder(path.dirname(file));
  if (state && !isInside(state.folder, file)) logAgentEdit(state, event);
}

function noteStop(state: StateFolder, event: JsonObject, now: number): void {
  // A resident watcher does not depend on the agent's session.
  if (readStatus(state).isResidentAlive !== undefined) return;
  const isScheduled = asArray(event.session_crons).some((cron) => /jarvis/i.test(asText(asObject(cron).prompt)));
  if (isScheduled) removeTree(state.stopped);
  else flagStopped(state, now);
}
