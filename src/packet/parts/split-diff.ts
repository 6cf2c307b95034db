import { sum } from "../../support/collections.ts";
import type { Diff } from "../diff.ts";
import { cutPatch } from "./cut-patch.ts";
import { groupRelated } from "./related-files.ts";

// What a file's line in one of the packet's lists takes beside its path.
const LISTING_BYTES = 24;

/** A changed file with its patch, or with a piece of it. The patch of a file that is left out is empty. */
interface FileShare {
  path: string;
  patch: string;
  bytes: number;
}

/**
 * Divides a diff into diffs of about `room` bytes at most. A folder stays together if it fits, else a file with its
 * tests, else a file. The result depends on nothing but the arguments.
 */
export function splitDiff(diff: Diff, room: number): Diff[] {
  const fits = (shares: readonly FileShare[]) => sizeOf(shares) <= room;
  const cut = (share: FileShare) => cutPatch(share.patch, room).map((patch) => [shareOf(share.path, patch)]);
  const divideSet = (set: FileShare[]) =>
    fits(set) ? [set] : set.flatMap((file) => (fits([file]) ? [[file]] : cut(file)));
  const bundles = groupRelated(sharesOf(diff)).flatMap((folder) =>
    fits(folder.flat()) ? [folder.flat()] : folder.flatMap(divideSet),
  );
  const parts: { bundles: FileShare[][]; bytes: number }[] = [];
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

function sharesOf({ text, sizes, changes }: Diff): FileShare[] {
  // `sizes` has the files in the order of the text.
  const all = Buffer.from(text);
  const patches = new Map<string, string>();
  let end = 0;
  for (const [path, size] of sizes) {
    patches.set(path, all.toString("utf8", end, end + size));
    end += size;
  }
  const shares = changes.map(({ path }) => shareOf(path, patches.get(path) ?? ""));
  // A patch that is in no part would pass without a review.
  if (sum(shares.map(({ patch }) => Buffer.byteLength(patch))) !== all.length)
    throw new Error("The diff does not match the sizes of its files.");
  return shares;
}

function shareOf(path: string, patch: string): FileShare {
  return { path, patch, bytes: Buffer.byteLength(patch) + Buffer.byteLength(path) + LISTING_BYTES };
}

function sizeOf(shares: readonly FileShare[]): number {
  return sum(shares.map(({ bytes }) => bytes));
}

function narrow(diff: Diff, shares: readonly FileShare[]): Diff {
  const paths = new Set(shares.map(({ path }) => path));
  const isOwn = ({ path }: { path: string }) => paths.has(path);
  return {
    ...diff,
    text: shares.map(({ patch }) => patch).join(""),
    sizes: new Map(shares.map(({ path, patch }) => [path, Buffer.byteLength(patch)])),
    omitted: diff.omitted.filter(isOwn),
    // A note starts with its path and ": ", which a path can hold as well.
    notes: diff.notes.filter((note) => [...note.matchAll(/: /g)].some(({ index }) => paths.has(note.slice(0, index)))),
    changes: diff.changes.filter(isOwn),
  };
}
