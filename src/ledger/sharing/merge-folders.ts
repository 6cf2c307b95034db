// Two folders of this machine, such as a series and its backup, merge by the rules of a shared ref.

import path from "node:path";
import { ROUND_FILES } from "../../formats/round-files.ts";
import { readFileIfExists, writeFileAtomic } from "../../support/files.ts";
import { digestOf } from "../../support/hash.ts";
import type { Host } from "../../support/host.ts";
import type { Series } from "../series.ts";
import { redactorFor } from "./machine-paths.ts";
import { type Merge, mergeRecords } from "./merge.ts";
import { findNews, tallyNews } from "./news.ts";
import { type Records, recordsOf, type SharedRound } from "./records.ts";
import { renameRounds, storeRecords } from "./write-records.ts";

type FolderMerge = Pick<Merge, "local" | "renames">;

/** What `target` becomes with the records of `source`, which settles names and order. Undefined if it has them all. */
export async function planFolderMerge(source: Series, target: Series, host: Host): Promise<FolderMerge | undefined> {
  const own = recordsOf(target);
  const merge = await mergeOf(own, recordsOf(source), host);
  return merge.renames.size > 0 || digestOf(merge.local) !== digestOf(own) ? merge : undefined;
}

/** Adds the records of `source` to `target`, which loses none. Returns the folders of the rounds that changed. */
export async function mergeFolders(source: Series, target: Series, host: Host): Promise<string[]> {
  const merge = await planFolderMerge(source, target, host);
  if (!merge) return [];
  const before = renameRounds(target.folder, recordsOf(target), merge.renames, host);
  const changed = storeRecords(target.folder, before, merge.local, host);
  for (const shared of recordsOf(source).rounds) {
    const folder = path.join(target.folder, shared.name);
    for (const file of changed.includes(folder) ? inputsOf(shared) : []) {
      const content = readFileIfExists(path.join(source.folder, shared.name, file));
      if (content) writeFileAtomic(path.join(folder, file), content);
    }
  }
  return changed;
}

/** Both sides' records, each once. `theirs` settles names and order. */
export async function mergeOf(
  own: Records,
  theirs: Records,
  machine: { root?: string; home: string },
): Promise<FolderMerge> {
  // One side is nearly always just ahead of the other, and then the credential rules need not be loaded.
  if (holdsAll(theirs, own)) return { local: theirs, renames: new Map() };
  if (holdsAll(own, theirs)) return { local: own, renames: new Map() };
  // One side may have pulled a line that the other has as it was written.
  const rounds = [...own.rounds, ...theirs.rounds].map(({ round }) => round);
  return mergeRecords(own, theirs, await redactorFor(rounds, machine));
}

function holdsAll(records: Records, part: Records): boolean {
  const { rounds, lines } = tallyNews(findNews(records, part));
  return rounds + lines === 0;
}

/** What later rounds read and no ref holds. A plan's earlier text may be nowhere but in its packet. */
function inputsOf({ round }: SharedRound): string[] {
  return [ROUND_FILES.evidence, ...(round.subjects.length > 0 ? [ROUND_FILES.packet] : [])];
}
