import { jsonrepair } from "jsonrepair";
import { sum } from "../../support/collections.ts";
import { errorMessage } from "../../support/errors.ts";
import type { JsonObject } from "../../support/json.ts";
import { asText, isPlainObject, parseJson } from "../../support/json.ts";
import { quote, truncate } from "../../support/wording.ts";

const MAX_DEPTH = 64;

export interface ObjectReading {
  object: JsonObject;
  /** The index after its closing brace. */
  end: number;
  warnings: string[];
}

/** Reads the JSON object that starts at an index. Broken syntax is repaired only where that can lose nothing. */
export function readObjectAt(text: string, start: number): ObjectReading | { problem: string; end: number } {
  const { end, keys, repeatedKey } = scanObject(text, start);
  // What is missing from an answer that was cut off may be its findings.
  if (end === undefined)
    return { problem: "its JSON is cut off, or has a quote or a bracket too many", end: text.length };
  // A parser keeps the last value, and the first may be the one with the findings.
  if (repeatedKey !== undefined)
    return { problem: `its JSON has the key ${quote(repeatedKey)} twice in one object`, end };
  const source = text.slice(start, end);
  try {
    return { object: JSON.parse(source), end, warnings: [] };
  } catch (error) {
    const fault = truncate(errorMessage(error), 200);
    const object = repair(source);
    // A repair that turned keys into text, or text into keys, was a guess.
    if (isPlainObject(object) && countKeys(object) === keys)
      return { object, end, warnings: [`its JSON was repaired (${fault})`] };
    return { problem: `its JSON has a syntax error (${fault})`, end };
  }
}

function repair(source: string): unknown {
  // The library would drop the backslash of an unknown escape, and make "d+" of the pattern "\d+".
  const escaped = source.replace(/\\(?:["'\\/bfnrt]|u[0-9a-fA-F]{4})?/g, (match) => (match === "\\" ? "\\\\" : match));
  try {
    return JSON.parse(jsonrepair(escaped));
  } catch {
    return undefined;
  }
}

/** Follows brackets and strings to the closing brace, and notes the keys on the way. */
function scanObject(text: string, start: number): { end?: number; keys: number; repeatedKey?: string } {
  const open: Set<string>[] = [];
  let [keys, stringStart, lastString] = [0, -1, ""];
  let repeatedKey: string | undefined;
  for (let at = start; at < text.length && open.length <= MAX_DEPTH; at++) {
    const character = text[at];
    if (stringStart >= 0) {
      if (character === '"') [lastString, stringStart] = [text.slice(stringStart, at + 1), -1];
      else if (character === "\\") at++;
    } else if (character === '"') stringStart = at;
    else if (character === "{" || character === "[") open.push(new Set());
    else if (character === "}" || character === "]") {
      open.pop();
      if (open.length === 0) return { end: at + 1, keys, repeatedKey };
    } else if (character === ":") {
      const key = asText(parseJson(lastString));
      if (lastString && open.at(-1)?.has(key)) repeatedKey ??= key;
      open.at(-1)?.add(key);
      [keys, lastString] = [keys + 1, ""];
    }
  }
  return { keys };
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  return (Array.isArray(value) ? 0 : Object.keys(value).length) + sum(Object.values(value).map(countKeys));
}
