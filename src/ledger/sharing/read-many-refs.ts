import path from "node:path";
import { readBlobs } from "../../git/blobs.ts";
import { describeObjects, type FolderEntry, listFolders, type ObjectInfo } from "../../git/many-objects.ts";
import type { Repo } from "../../git/repository.ts";
import { sum, unique } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { withTempFolder } from "../../support/temp-folder.ts";
import { checkRefSize, MalformedRef, unpackRef } from "./read-ref.ts";
import type { Records } from "./records.ts";

const INCOMPLETE = "this clone lacks some of its content";

/**
 * `readRefRecords` for any number of tips, with a fixed number of git processes. Each tip gives its records or a phrase
 * that says why it has none, so one bad ref does not stop the others.
 */
export async function readManyRefs(repo: Repo, tips: readonly string[]): Promise<Map<string, Records | string>> {
  const results = new Map<string, Records | string>();
  /** Takes one more step with each tip that has come this far. */
  function advance<T, Next>(items: Iterable<[string, T]>, step: (item: T, tip: string) => Next) {
    const passed = new Map<string, Next>();
    for (const [tip, item] of items) {
      try {
        passed.set(tip, step(item, tip));
      } catch (error) {
        if (!(error instanceof MalformedRef || error instanceof Refusal)) throw error;
        results.set(tip, error instanceof Refusal ? `${error.message} ${error.hint}` : error.message);
      }
    }
    return passed;
  }

  const objects = await describeObjects(repo, tips);
  const trees = advance(new Set(tips).entries(), (tip) => {
    if ((objects.get(tip) ?? fail(INCOMPLETE)).type !== "commit") fail("it does not point to a commit");
    return `${tip}^{tree}`;
  });
  const topFolders = await listFolders(repo, [...trees.values()]);
  const tops = advance(trees, (tree) => topFolders.get(tree) ?? fail(INCOMPLETE));
  const roundFolders = await listFolders(repo, idsOf("folder", [...tops.values()].flat()));
  const listings = advance(tops, (top) => openFolders(top, roundFolders));
  const files = await describeObjects(repo, idsOf("file", [...listings.values()].flat()));
  const readable = advance(listings, (entries) => checkFiles(entries, files));
  const ids = unique(idsOf("file", [...readable.values()].flat()));
  const blobs = new Map((await readBlobs(repo, ids)).map((blob, index) => [ids[index], blob]));
  const contentOf = (id: string) => blobs.get(id) ?? fail(INCOMPLETE);
  const read = await withTempFolder(async (folder) =>
    advance(readable, (entries, tip) =>
      unpackRef(entries, idsOf("file", entries).map(contentOf), path.join(folder, tip)),
    ),
  );
  return new Map([...results, ...read]);
}

/** Only one level, as no record lies deeper. It counts first, since a few small trees can name millions of files. */
function openFolders(top: readonly FolderEntry[], folders: ReadonlyMap<string, FolderEntry[]>): FolderEntry[] {
  const inside = ({ id }: FolderEntry) => folders.get(id) ?? fail(INCOMPLETE);
  checkRefSize(sum(top.map((entry) => (entry.kind === "folder" ? inside(entry).length : 1))));
  return top.flatMap((entry) =>
    entry.kind === "folder" ? inside(entry).map((each) => ({ ...each, path: `${entry.path}/${each.path}` })) : entry,
  );
}

function checkFiles(entries: FolderEntry[], objects: ReadonlyMap<string, ObjectInfo>): FolderEntry[] {
  const files = idsOf("file", entries).map((id) => objects.get(id) ?? fail(INCOMPLETE));
  if (files.some(({ type }) => type !== "blob")) fail(INCOMPLETE);
  checkRefSize(entries.length, sum(files.map(({ size }) => size)));
  return entries;
}

function idsOf(kind: FolderEntry["kind"], entries: readonly FolderEntry[]): string[] {
  return entries.flatMap((entry) => (entry.kind === kind ? entry.id : []));
}

function fail(problem: string): never {
  throw new MalformedRef(problem);
}
