import path from "node:path";
import type { Policy } from "../../formats/schemas/config.ts";
import { groupBy } from "../../support/collections.ts";
import { sha256 } from "../../support/hash.ts";
import { fenced, oneLine } from "../../support/safe-text.ts";
import { countOf, truncate } from "../../support/wording.ts";
import type { Brief } from "../brief.ts";
import type { Diff } from "../diff.ts";
import { renderPacket } from "../render.ts";
import partText from "../texts/part.md?raw";
import { splitDiff } from "./split-diff.ts";

// Shares of the limit. The purpose has room set aside, so that rewording it moves no file to another part.
const SHARE_OF_PURPOSE = 0.04;
const SHARE_OF_NAMES = 0.05;
const LEAST_SHARE_OF_DIFF = 0.1;
const LEAST_STEP = 0.01;
// With very many parts, it is better to name the files of some than to name nothing of each.
const LEAST_LINE_LENGTH = 40;

/** A packet with all the documents, and a part of the diff. */
export interface PacketPart {
  /** From 1. */
  number: number;
  of: number;
  text: string;
  paths: string[];
  /** Of one packet, parts with the same digest show the same files and lines. */
  digest: string;
}

/** The packet as parts of at most `limit` bytes. Undefined if the documents leave too little room for the diff. */
export function splitPacket(
  { brief, policy, diff }: { brief: Brief; policy: Policy; diff: Diff },
  limit: number,
): PacketPart[] | undefined {
  const noDiff = { ...diff, text: "", omitted: [], notes: [], changes: [] };
  const frameWith = (purpose?: string) => Buffer.byteLength(renderPacket({ ...brief, purpose }, policy, noDiff));
  const [frame, purposeBytes] = [frameWith(), frameWith(brief.purpose) - frameWith()];
  const unused = Math.max(0, Math.floor(limit * SHARE_OF_PURPOSE) - purposeBytes);
  // What the lists and fences take is only known once they are written, so a part that is too large tightens all.
  let room = limit - frame - purposeBytes - unused - partText.length;
  while (diff.changes.length > 0 && room >= limit * LEAST_SHARE_OF_DIFF) {
    const parts = renderParts(brief, policy, splitDiff(diff, room), limit * SHARE_OF_NAMES);
    const excess = Math.max(...parts.map(({ text }) => Buffer.byteLength(text))) + unused - limit;
    if (excess <= 0) return parts;
    room -= Math.max(excess, Math.ceil(limit * LEAST_STEP));
  }
  return undefined;
}

/** Names the files if they fit in `length` characters, else as many of their folders as do. */
export function describeFiles(paths: readonly string[], length: number): string {
  const names = paths.join(", ");
  if (names.length <= length) return oneLine(names);
  const folders = [...groupBy(paths, (file) => path.dirname(file)).keys()].map((folder) => `${folder}/`);
  return truncate(oneLine(`${countOf(paths.length, "file")} in ${folders.join(", ")}`), length);
}

function renderParts(brief: Brief, policy: Policy, diffs: readonly Diff[], roomForNames: number): PacketPart[] {
  const pathsOf = ({ sizes }: Diff) => [...sizes.keys()];
  const length = Math.max(LEAST_LINE_LENGTH, Math.ceil(roomForNames / diffs.length));
  const lines = diffs.map((diff, index) => `Part ${index + 1}: ${describeFiles(pathsOf(diff), length)}`);
  return diffs.map((diff, index) => {
    const [number, of, paths] = [index + 1, diffs.length, pathsOf(diff)];
    const others = fenced(truncate(lines.toSpliced(index, 1).join("\n"), Math.ceil(roomForNames)));
    const about = [`This is part ${number} of ${of}.`, partText.trimEnd(), "The other parts hold:", others];
    const digest = sha256(`${paths.join("\0")}\0\0${diff.text}`);
    return { number, of, paths, digest, text: renderPacket(brief, policy, diff, about) };
  });
}
