import type { Commit } from "../../git/commits.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { commitSnapshot, treeWithVersions } from "../../git/snapshot.ts";
import type { WatchedChange } from "./changes.ts";

type PathTest = (path: string) => boolean;

/** The change without some files, in its diff and in its context. If it holds nothing else, its diff stays whole. */
export async function leaveOut(repo: Repo, change: WatchedChange, isLeftOut: PathTest): Promise<WatchedChange> {
  const caughtUp = await catchUp(repo, change.base, change.head, isLeftOut);
  const base = caughtUp.tree === change.head.tree ? change.base : caughtUp;
  return { ...change, base, committed: change.committed && (await catchUp(repo, change.committed, base, isLeftOut)) };
}

export async function changesOnly(repo: Repo, { base, head }: WatchedChange, isOfKind: PathTest): Promise<boolean> {
  const files = await listChangedFiles(repo, { base: base.tree, head: head.tree });
  return files.length > 0 && files.every(({ path }) => isOfKind(path));
}

/** `earlier`, with those files as they are in `later`. */
async function catchUp(repo: Repo, earlier: Commit, later: Commit, isLeftOut: PathTest): Promise<Commit> {
  const versions = (await listChangedFiles(repo, { base: earlier.tree, head: later.tree }))
    .filter(({ path }) => isLeftOut(path))
    .map(({ rawPath, after }) => ({ rawPath, version: after }));
  return versions.length === 0 ? earlier : commitSnapshot(repo, await treeWithVersions(repo, earlier.tree, versions));
}
