import { groupBy } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import { formatBytes, MEGABYTE } from "../../support/wording.ts";
import type { ObjectReading } from "./read-object.ts";
import { readObjectAt } from "./read-object.ts";

export const MAX_ANSWER_BYTES = 16 * MEGABYTE;
const MAX_CANDIDATES = 200;

export interface FoundObject extends ObjectReading {
  /** The text before and after its last copy, without its other copies. */
  around(): { before: string; after: string };
}

export interface FoundObjects {
  objects: FoundObject[];
  /** What starts like a JSON object and cannot be read as one. */
  broken: { text: string; problem: string }[];
}

/** The different top-level JSON objects of an answer, which may be wrapped in prose or a code fence. */
export function findJsonObjects(answer: string): FoundObjects | { problem: string } {
  if (Buffer.byteLength(answer) > MAX_ANSWER_BYTES)
    return { problem: `the answer is over the limit of ${formatBytes(MAX_ANSWER_BYTES)}` };
  const spans: (ObjectReading & { start: number })[] = [];
  const broken: FoundObjects["broken"] = [];
  const opening = /\{\s*"/g;
  for (let tries = 0, match = opening.exec(answer); match; match = opening.exec(answer)) {
    if (++tries > MAX_CANDIDATES) return { problem: "the answer holds too many JSON fragments to tell which is meant" };
    const reading = readObjectAt(answer, match.index);
    if ("problem" in reading) broken.push({ text: answer.slice(match.index, reading.end), problem: reading.problem });
    else {
      spans.push({ ...reading, start: match.index });
      opening.lastIndex = reading.end;
    }
  }
  const copies = [...groupBy(spans, ({ object }) => (spans.length > 1 ? digestOf(object) : "")).values()];
  const objects = copies.map((own) => ({
    ...own[0],
    around: () => ({
      before: own.map(({ start }, index) => answer.slice(own[index - 1]?.end ?? 0, start)).join(" "),
      after: answer.slice(own.at(-1)?.end),
    }),
  }));
  return { objects, broken };
}
