import memorySchema from "../../../../schemas/jarvis-reviewed.schema.json" with { type: "json" };
import { defineFormat } from "../../../formats/format.ts";
import type { WatchMemory } from "../../../formats/schemas/watch.ts";
import type { Host } from "../../../support/host.ts";
import { formatJson } from "../../../support/json.ts";
import { readStateFile, type StateFolder } from "./folder.ts";
import { writeStateFile } from "./write.ts";

const MAX_REMEMBERED = 2000;
const memoryFormat = defineFormat<WatchMemory>(memorySchema);

export function emptyMemory(): WatchMemory {
  return { files: [], contents: [], heads: [], remarks: [] };
}

/** Reads what was reviewed. A damaged file reads as empty, which costs a second review and never hides a change. */
export function readMemory(state: StateFolder, host: Host): WatchMemory {
  const text = readStateFile(state.memory);
  if (text === "") return emptyMemory();
  const checked = memoryFormat.parse(text);
  if ("value" in checked) return checked.value;
  host.notify(`${state.memory} is damaged (${checked.problem.message}), so uncommitted work counts as new.`);
  return emptyMemory();
}

export function writeMemory(state: StateFolder, memory: WatchMemory): void {
  writeStateFile(state.memory, formatJson(memory));
}

/** Appends to one of the memory's lists, which forget their oldest entries. */
export function remember(list: readonly string[], entries: readonly string[]): string[] {
  const added = new Set(entries);
  return [...list.filter((entry) => !added.has(entry)), ...added].slice(-MAX_REMEMBERED);
}
