// Applies the rule of find-withheld.ts to snapshots and to the index.

import { withTempFolder } from "../../support/temp-folder.ts";
import { findCommit } from "../commits.ts";
import { listChangedFiles } from "../file-versions.ts";
import { joinRawFields } from "../paths.ts";
import { withPrivateObjects } from "../private-objects.ts";
import { hasUncommittedChanges, type Repo, withSignal } from "../repository.ts";
import { git } from "../runner.ts";
import { emptyCommit, type SnapshotKind, snapshotTree, treeWithVersions } from "../snapshot.ts";
import { findWithheld, type IsExcluded, type WithheldFile } from "./find-withheld.ts";

export interface ScreenedSnapshot {
  /** The tree that may be sent or kept. */
  tree: string;
  /** The head's tree. */
  base: string;
  /** The tree as it really is. */
  work: string;
  withheld: WithheldFile[];
}

export async function screenSnapshot(
  repo: Repo,
  kind: SnapshotKind,
  isExcluded?: IsExcluded,
): Promise<ScreenedSnapshot> {
  const [head, work] = await Promise.all([findCommit(repo, "HEAD"), snapshotTree(repo, kind)]);
  const { tree: base } = head ?? (await emptyCommit(repo));
  const withheld = await findWithheld(repo, base, work, isExcluded);
  return { tree: await treeWithheldFrom(repo, work, withheld), base, work, withheld };
}

export async function treeWithheldFrom(repo: Repo, work: string, withheld: readonly WithheldFile[]): Promise<string> {
  return withheld.length === 0 ? work : treeWithVersions(repo, work, withheld);
}

/** `tree` with the withheld files as they now are on disk, for a revert to go back to. Ignored files are never reverted. */
export async function treeWithWithheld(repo: Repo, tree: string): Promise<string> {
  const { tree: screened, work, withheld } = await screenSnapshot(repo, "worktree");
  const held = new Set(withheld.filter(({ reason }) => reason !== "ignored").map(({ rawPath }) => rawPath));
  if (held.size === 0) return tree;
  const changed = await listChangedFiles(repo, { base: screened, head: work });
  const real = changed.flatMap(({ rawPath, after }) => (held.has(rawPath) ? [{ rawPath, version: after }] : []));
  return treeWithVersions(repo, tree, real);
}

/** Whether anything is uncommitted but files that are left out of every commit, and the file `except`. */
export async function hasUncommittedWork(repo: Repo, except?: string): Promise<boolean> {
  if (!(await hasUncommittedChanges(repo))) return false;
  // A question must leave nothing behind in the repository, least of all a copy of a credential.
  return withTempFolder(async (objects) => {
    const place = withPrivateObjects(repo, objects);
    const { tree, base, withheld } = await screenSnapshot(place, "worktree");
    const changed = except === undefined ? [] : await listChangedFiles(place, { base, head: tree });
    if (changed.length > 0) return changed.some(({ path }) => path !== except);
    return withheld.length === 0 || tree !== base;
  });
}

/** The files of the working tree that are withheld for their credentials. */
export async function findCredentialHolders(repo: Repo): Promise<WithheldFile[]> {
  const { withheld } = await screenSnapshot(repo, "worktree");
  return withheld.filter(({ reason }) => reason === "credential-file" || reason === "credential-inside");
}

/** Takes what is withheld out of the index, whoever put it there. Ctrl-C does not leave it staged. */
export async function unstageWithheld(cancellable: Repo): Promise<WithheldFile[]> {
  const repo = withSignal(cancellable, undefined);
  const { base, withheld } = await screenSnapshot(repo, "staged");
  if (withheld.length === 0) return [];
  const args = ["--literal-pathspecs", "reset", "--quiet", base, "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(repo, args, { input: joinRawFields(withheld.map(({ rawPath }) => rawPath)) });
  return withheld;
}
