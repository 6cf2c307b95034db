import { groupBy } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import { isPlainObject, type JsonObject, parseJson } from "../../support/json.ts";
import { formatBytes, MEGABYTE } from "../../support/wording.ts";

export const MAX_ANSWER_BYTES = 16 * MEGABYTE;

const MAX_CANDIDATES = 200;
const MAX_DEPTH = 64;

export interface FoundObjects {
  objects: JsonObject[];
  /** The text before and after the last copy of one of the objects, without its other copies. */
  textAround(object: JsonObject): { before: string; after: string };
}

interface ObjectSpan {
  object: JsonObject;
  start: number;
  end: number;
}

/** The different top-level JSON objects of an answer, which may be wrapped in prose or a code fence. */
export function findJsonObjects(answer: string): FoundObjects | { problem: string } {
  if (Buffer.byteLength(answer) > MAX_ANSWER_BYTES)
    return { problem: `the answer is over the limit of ${formatBytes(MAX_ANSWER_BYTES)}` };
  const spans: ObjectSpan[] = [];
  const opening = /\{\s*"/g;
  for (let tries = 0, match = opening.exec(answer); match; match = opening.exec(answer)) {
    if (++tries > MAX_CANDIDATES) return { problem: "the answer holds too many JSON fragments to tell which is meant" };
    const end = findClosingBrace(answer, match.index);
    const value = end === undefined ? undefined : parseJson(answer.slice(match.index, end));
    if (end === undefined || !isPlainObject(value)) continue;
    spans.push({ object: value, start: match.index, end });
    opening.lastIndex = end;
  }
  if (spans.length === 0) return { problem: "the answer holds no JSON object" };
  const copies = [...groupBy(spans, ({ object }) => (spans.length > 1 ? digestOf(object) : "")).values()];
  return {
    objects: copies.map(([{ object }]) => object),
    textAround(object) {
      const own = copies.find(([first]) => first.object === object) ?? [];
      const gaps = own.map(({ start }, index) => answer.slice(own[index - 1]?.end ?? 0, start));
      return { before: gaps.join(" "), after: answer.slice(own.at(-1)?.end) };
    },
  };
}

/** The index after the brace that closes the one at `start`. Braces inside strings do not count. */
function findClosingBrace(text: string, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < text.length && depth <= MAX_DEPTH; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return undefined;
}
