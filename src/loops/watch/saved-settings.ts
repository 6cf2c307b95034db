import { UsageError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { resolveSettings, type Settings } from "./settings.ts";
import { readStateFile, type StateFolder } from "./state/folder.ts";
import { formatKeyValues, type KeyValues, parseKeyValues } from "./state/key-values.ts";
import { writeStateFile } from "./state/write.ts";

/** Typed arguments replace the saved ones as a whole, unless they are only to add to them. */
export function loadSettings(state: StateFolder, typed: KeyValues, host: Host, { addsToSaved = false } = {}): Settings {
  const settings = resolveSettings(typed, host.notify);
  if (typed.size > 0 && !addsToSaved) return settings;
  const saved = [...parseKeyValues(readStateFile(state.args))].filter((pair) => isUsable(pair, state, host));
  // Their warnings were given when they were typed.
  return resolveSettings(new Map([...saved, ...typed]), () => {});
}

export function saveArguments(state: StateFolder, typed: KeyValues): void {
  if (typed.size > 0) writeStateFile(state.args, formatKeyValues(typed));
}

function isUsable(pair: [string, string], state: StateFolder, host: Host): boolean {
  try {
    resolveSettings(new Map([pair]), () => {});
    return true;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    host.notify(`Ignoring an argument saved in ${state.args}: ${error.message}`);
    return false;
  }
}
