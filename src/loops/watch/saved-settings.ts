import { isOneOf } from "../../support/collections.ts";
import { UsageError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { LIMIT_KEYS, resolveSettings, type Settings } from "./settings.ts";
import { readStateFile, type StateFolder } from "./state/folder.ts";
import { formatKeyValues, type KeyValues, parseKeyValues } from "./state/key-values.ts";
import { writeStateFile } from "./state/write.ts";

export function loadSettings(state: StateFolder, typed: KeyValues, host: Host, { addsToSaved = false } = {}): Settings {
  // Only the typed arguments get warnings. The saved ones got theirs when they were typed.
  resolveSettings(typed, host.notify);
  return resolveSettings(argumentsInForce(state, typed, host, addsToSaved), () => {});
}

export function saveArguments(state: StateFolder, typed: KeyValues, host: Host): void {
  if (typed.size > 0) writeStateFile(state.args, formatKeyValues(argumentsInForce(state, typed, host, false)));
}

/** Typed arguments replace the saved ones, but for the daily limits: trying another strength must not lift those. */
function argumentsInForce(state: StateFolder, typed: KeyValues, host: Host, addsToSaved: boolean): KeyValues {
  const isKept = (key: string) => typed.size === 0 || addsToSaved || (isOneOf(LIMIT_KEYS, key) && !typed.has(key));
  const saved = [...parseKeyValues(readStateFile(state.args))];
  return new Map([...saved.filter((pair) => isKept(pair[0]) && isUsable(pair, state, host)), ...typed]);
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
