import type { WatchMemory } from "../../formats/schemas/watch.ts";
import type { ChangedFile } from "../../git/file-versions.ts";
import { digestOf } from "../../support/hash.ts";
import { remember } from "./state/memory.ts";

// Work is judged file by file and by content alone. So a second edit of a line is new, and a stash and pop is not,
// whatever happened to the head or to other files in between.

export function findNewContent(memory: WatchMemory, dirty: readonly ChangedFile[]): ChangedFile[] {
  const isReviewed = reviewedIn(memory);
  return dirty.filter((file) => !isReviewed(file));
}

/** Keeps `files` true to the working tree: what was committed or discarded leaves it, and what was popped returns. */
export function followWorkingTree(memory: WatchMemory, dirty: readonly ChangedFile[]): WatchMemory {
  const isReviewed = reviewedIn(memory);
  const earlier = new Map(memory.files.map((entry) => [entry.path, entry]));
  const files = dirty.flatMap((file) => {
    const entry = earlier.get(file.path);
    if (isReviewed(file)) return [{ ...entry, ...entryOf(file) }];
    return entry?.over === file.before ? [entry] : [];
  });
  return { ...memory, files };
}

export function withReviewedWork(memory: WatchMemory, reviewed: readonly ChangedFile[]): WatchMemory {
  const paths = new Set(reviewed.map(({ path }) => path));
  const files = [...memory.files.filter(({ path }) => !paths.has(path)), ...reviewed.map(entryOf)];
  return { ...withReviewedContent(memory, reviewed), files };
}

/** Remembers the content of commits, so that undoing one with `git reset` does not make it new. */
export function withReviewedContent(memory: WatchMemory, reviewed: readonly ChangedFile[]): WatchMemory {
  return { ...memory, contents: remember(memory.contents, reviewed.map(entryOf).map(contentKey)) };
}

function reviewedIn({ contents, files }: WatchMemory): (file: ChangedFile) => boolean {
  // `contents` forgets, but `files` holds all of the present work however large it is.
  const known = new Set([...contents, ...files.map(contentKey)]);
  return (file) => known.has(contentKey(entryOf(file)));
}

function entryOf({ path, before, after }: ChangedFile): WatchMemory["files"][number] {
  return { path, version: after, over: before };
}

/** A deletion has no content of its own, so it is known by what it deleted. */
function contentKey({ path, version, over }: WatchMemory["files"][number]): string {
  return digestOf([path, version || `deleted ${over}`]).slice(0, 20);
}
