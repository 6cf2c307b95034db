import fs from "node:fs";
import path from "node:path";
import { type Commit, findCommit } from "../../git/commits.ts";
import { type ChangedFile, listChangedFiles } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { emptyCommit, snapshotTree } from "../../git/snapshot.ts";
import { treeWithheldFrom } from "../../git/withheld/screen.ts";
import { ifExists } from "../../support/files.ts";
import { STATE_FOLDER } from "./state/folder.ts";
import { type Screening, screenWork } from "./withheld.ts";

/** The working tree at one moment. */
export interface Snapshot {
  /** An empty commit if the branch has none yet. */
  head: Commit;
  isUnborn: boolean;
  tree: string;
  /** The files that differ from the head, untracked ones included. */
  dirty: ChangedFile[];
  /** What `tree` and `dirty` leave out. */
  withheld?: Screening;
}

/** Stores the working tree in the private objects of `repo`, so that nothing is written to the user's repository. */
export async function takeSnapshot(repo: Repo, earlier?: Screening): Promise<Snapshot> {
  const [commit, work] = await Promise.all([findCommit(repo, "HEAD"), snapshotTree(repo, "worktree")]);
  const head = commit ?? (await emptyCommit(repo));
  if (work === head.tree) return { head, isUnborn: !commit, tree: work, dirty: [] };
  const range = { base: head.tree, head: work };
  const all = await listChangedFiles(repo, range);
  const withheld = await screenWork(repo, range, all, earlier);
  const tree = await treeWithheldFrom(repo, work, withheld.files);
  const changed = tree === work ? all : await listChangedFiles(repo, { ...range, head: tree });
  // A team may commit its checklist. Ticking a box is still no code to review.
  const dirty = changed.filter((file) => !file.path.startsWith(`${STATE_FOLDER}/`));
  return { head, isUnborn: !commit, tree, dirty, withheld };
}

/** When any of the files was last written, in epoch seconds. A deletion shows in the time of its folder. */
export function lastEditTime(root: string, files: readonly ChangedFile[]): number {
  return files.reduce((latest, file) => Math.max(latest, modifiedAt(path.join(root, file.path))), 0);
}

function modifiedAt(file: string): number {
  const stats = ifExists(() => fs.lstatSync(file));
  return stats ? Math.floor(stats.mtimeMs) / 1000 : modifiedAt(path.dirname(file));
}
