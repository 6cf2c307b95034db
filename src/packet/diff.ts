import type { Omission } from "../formats/schemas/round.ts";
import { type Change, listChanges, type Range } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { unique, uniqueBy } from "../support/collections.ts";
import { MEGABYTE } from "../support/wording.ts";
import { readFilePatches } from "./file-patches.ts";
import type { DiffPolicy } from "./omissions.ts";
import { showFile } from "./show-file.ts";

export const MAX_PACKET_BYTES = 32 * MEGABYTE;

/** Each file's change is either in `text`, or the file is in `omitted`. */
export interface Diff {
  /** Incomplete if it is too large for any packet. */
  text: string;
  /** The bytes that each shown file adds to the diff. */
  sizes: Map<string, number>;
  omitted: Omission[];
  /** The files of which `text` holds all the content. */
  shownWhole: Set<string>;
  /** For the reviewer, on each file that is not shown byte for byte. Each starts with the path. */
  notes: string[];
  changes: Change[];
}

/**
 * `leftOutBefore` is what earlier rounds have not shown. Such a file is shown whole once it changes and can be.
 * The `settled` paths are no part of this diff.
 */
export async function buildDiff(
  repo: Repo,
  range: Range,
  policy: DiffPolicy,
  leftOutBefore: readonly Omission[] = [],
  settled: ReadonlySet<string> = new Set(),
): Promise<Diff> {
  const all = await listChanges(repo, range);
  const changes = all.filter(({ path }) => !settled.has(path));
  const files = (await readFilePatches(repo, range, all, policy, leftOutBefore, settled)).map(showFile);
  const sizes = new Map<string, number>();
  const parts: Buffer[] = [];
  let total = 0;
  for (const { path, patch, size } of files.filter(({ size }) => size > 0)) {
    sizes.set(path, (sizes.get(path) ?? 0) + size);
    if (total <= MAX_PACKET_BYTES) parts.push(patch);
    total += size;
  }
  const omitted = files.flatMap(({ omission }) => omission ?? []);
  return {
    text: Buffer.concat(parts).toString(),
    sizes,
    omitted: uniqueBy(omitted, ({ path }) => path),
    shownWhole: new Set(files.filter(({ isWhole }) => isWhole).map(({ path }) => path)),
    notes: unique(files.flatMap(({ path, notes }) => notes.map((note) => `${path}: ${note}`))),
    changes,
  };
}
