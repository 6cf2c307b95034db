import { readBlobs } from "../git/blobs.ts";
import { findCommits, followsWithoutMerge } from "../git/commits.ts";
import { listEdits } from "../git/edits.ts";
import type { ChangedFile, FileVersion } from "../git/file-versions.ts";
import { blobOf, listChangedFiles } from "../git/file-versions.ts";
import type { Repo } from "../git/repository.ts";

/** Commit ids: where the finding was made, where it was fixed, and where the branch is now. */
export interface FixHistory {
  reviewed: string;
  fix: string;
  head: string;
}

/**
 * Whether some of what a fix changed is gone from the head, through a revert, a rebase or a merge.
 * An ordinary later commit may rework those lines: a round of its own reviews that, with the finding in view.
 */
export async function isFixLost(repo: Repo, { reviewed, fix, head }: FixHistory): Promise<boolean> {
  if (fix === head) return false;
  const existing = await findCommits(repo, [reviewed, fix]);
  // Without the commits, nothing shows that a rebase has kept the fix.
  if (!existing.has(fix) || !existing.has(reviewed))
    return !existing.has(fix) || !(await followsWithoutMerge(repo, fix, head));
  const [fixed, since] = await Promise.all([
    listChangedFiles(repo, { base: reviewed, head: fix }),
    listChangedFiles(repo, { base: fix, head }),
  ]);
  const versionsNow = new Map(since.map(({ path, after }) => [path, after]));
  const fates: EditFate[] = [];
  for (const file of fixed) {
    const now = versionsNow.get(file.path);
    if (now !== undefined) fates.push(...(await followFile(repo, file, now)));
  }
  return fates.includes("undone") || (fates.includes("reworked") && !(await followsWithoutMerge(repo, fix, head)));
}

type EditFate = "kept" | "reworked" | "undone";

async function followFile(repo: Repo, { before, after }: ChangedFile, now: FileVersion): Promise<EditFate[]> {
  if (now === before) return ["undone"];
  if ([before, after, now].includes("")) return ["reworked"];
  const [oldId = "", fixedId = "", nowId = ""] = [before, after, now].map(blobOf);
  const [edits, blobs] = await Promise.all([listEdits(repo, oldId, fixedId), readBlobs(repo, [oldId, fixedId, nowId])]);
  const [old = [], fixed = [], current = []] = blobs.map((blob) => blob.toString("latin1").split("\n"));
  // Lines are counted, not just looked for, because the same ones may stand elsewhere in the file.
  const gained = (lines: readonly string[]) => countRuns(current, lines) - countRuns(fixed, lines);
  return edits.map(({ oldStart, oldCount, newStart, newCount }) => {
    const removed = old.slice(oldStart, oldStart + oldCount);
    if (newCount > 0 ? gained(fixed.slice(newStart, newStart + newCount)) >= 0 : gained(removed) <= 0) return "kept";
    const asItWas = oldCount > 0 ? removed : old.slice(Math.max(0, oldStart - 1), oldStart + 1);
    return gained(asItWas) > 0 ? "undone" : "reworked";
  });
}

function countRuns(lines: readonly string[], run: readonly string[]): number {
  return lines.filter((_, start) => run.every((line, offset) => lines[start + offset] === line)).length;
}
