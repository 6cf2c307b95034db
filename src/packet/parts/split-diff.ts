import { sum } from "../../support/collections.ts";
import type { Diff } from "../diff.ts";
import { cutPatch } from "./cut-patch.ts";
import { groupRelated } from "./related-files.ts";

// What a file's line in one of the packet's lists takes beside its path.
const LISTING_BYTES = 24;

/** A changed file with its patch, or with a piece of it. The patch of a file that is left out is empty. */
interface Entry {
  path: string;
  patch: string;
  bytes: number;
}

/**
 * Divides a diff into diffs of about `room` bytes at most. A folder stays together if it fits, else a file with its
 * tests, else a file. The result depends on nothing but the arguments.
 */
export function splitDiff(diff: Diff, room: number): Diff[] {
  const fits = (entries: readonly Entry[]) => sizeOf(entries) <= room;
  const cut = (entry: Entry) => cutPatch(entry.patch, room).map((patch) => [entryOf(entry.path, patch)]);
  const divideSet = (set: Entry[]) =>
    fits(set) ? [set] : set.flatMap((file) => (fits([file]) ? [[file]] : cut(file)));
  const bundles = groupRelated(entriesOf(diff)).flatMap((folder) =>
    fits(folder.flat()) ? [folder.flat()] : folder.flatMap(divideSet),
  );
  const parts: { bundles: Entry[][]; bytes: number }[] = [];
  for (const bundle of bundles) {
    const bytes = sizeOf(bundle);
    const part = parts.find((each) => each.bytes + bytes <= room);
    if (part) {
      part.bundles.push(bundle);
      part.bytes += bytes;
    } else parts.push({ bundles: [bundle], bytes });
  }
  return parts.map((part) => narrow(diff, part.bundles.flat()));
}

function entriesOf({ text, sizes, changes }: Diff): Entry[] {
  // `sizes` has the files in the order of the text.
  const all = Buffer.from(text);
  const patches = new Map<string, string>();
  let end = 0;
  for (const [path, size] of sizes) {
    patches.set(path, all.toString("utf8", end, end + size));
    end += size;
  }
  const entries = changes.map(({ path }) => entryOf(path, patches.get(path) ?? ""));
  // A patch that is in no part would pass without a review.
  if (sum(entries.map(({ patch }) => Buffer.byteLength(patch))) !== all.length)
    throw new Error("The diff does not match the sizes of its files.");
  return entries;
}

function entryOf(path: string, patch: string): Entry {
  return { path, patch, bytes: Buffer.byteLength(patch) + Buffer.byteLength(path) + LISTING_BYTES };
}

function sizeOf(entries: readonly Entry[]): number {
  return sum(entries.map(({ bytes }) => bytes));
}

function narrow(diff: Diff, entries: readonly Entry[]): Diff {
  const paths = new Set(entries.map(({ path }) => path));
  const isOwn = ({ path }: { path: string }) => paths.has(path);
  return {
    ...diff,
    text: entries.map(({ patch }) => patch).join(""),
    sizes: new Map(entries.map(({ path, patch }) => [path, Buffer.byteLength(patch)])),
    omitted: diff.omitted.filter(isOwn),
    // A note starts with its path and ": ", which a path can hold as well.
    notes: diff.notes.filter((note) => [...note.matchAll(/: /g)].some(({ index }) => paths.has(note.slice(0, index)))),
    changes: diff.changes.filter(isOwn),
  };
}
