import { randomUUID } from "node:crypto";
import { type Restoration, restoreFiles } from "../../git/checkpoint.ts";
import { findCommit } from "../../git/commits.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import { updateRef } from "../../git/refs.ts";
import { type Repo, withSignal } from "../../git/repository.ts";
import { commitSnapshot, snapshotTree, treeWithVersions } from "../../git/snapshot.ts";
import { screenSnapshot } from "../../git/withheld/screen.ts";
import type { Host } from "../../support/host.ts";
import { timestamp } from "../../support/time.ts";
import { describePaths } from "./wording.ts";

// Not below refs/spar/, which holds the series that are pushed.
const KEPT_REFS = "refs/spar-kept";

export interface SetAside {
  /** Its commit is `source` with the files as they were found. */
  ref: string;
  paths: string[];
}

/**
 * The only way in which a loop undoes changes to files. Any of them may be the user's, so all are first kept under a
 * ref, and the user is told where. Undefined if there was nothing to undo.
 */
export async function setAside(
  cancellable: Repo,
  source: string,
  scope: Omit<Restoration, "beforeRemoval">,
  { notify }: Host,
): Promise<SetAside | undefined> {
  const repo = withSignal(cancellable, undefined);
  const ref = newKeptRef();
  const paths = new Set<string>();
  let tree = source;
  let parent = (await findCommit(repo, "HEAD"))?.id;
  const beforeRemoval: Restoration["beforeRemoval"] = async (files) => {
    if (files.length === 0) return;
    // A file that is saved again meanwhile comes twice. Its earlier version stays in the ref's history.
    if (files.some(({ path }) => paths.has(path))) parent = ref;
    const versions = files.map(({ rawPath, after }) => ({ rawPath, version: after }));
    tree = await treeWithVersions(repo, tree, versions);
    await updateRef(repo, ref, (await commitSnapshot(repo, tree, parent)).id);
    for (const { path } of files) paths.add(path);
  };
  await keepStaged(repo, notify, { source, stem: ref });
  try {
    await restoreFiles(repo, source, { ...scope, beforeRemoval });
  } finally {
    if (paths.size > 0) notify(`Set aside the changes to ${describeSetAside({ ref, paths: [...paths] })}.`);
  }
  return paths.size > 0 ? { ref, paths: [...paths] } : undefined;
}

export function describeSetAside({ ref, paths }: SetAside): string {
  return `${describePaths(paths)} (git show ${ref})`;
}

/** Undoing and committing both replace the index, which may hold the only copy of a version. `source` is an undo's goal. */
export async function keepStaged(
  repo: Repo,
  notify: Host["notify"],
  { source, stem = newKeptRef() }: { source?: string; stem?: string } = {},
): Promise<void> {
  const ref = `${stem}-staged`;
  // An index with conflicts has no tree.
  const staged = await screenSnapshot(repo, "staged").catch(() => undefined);
  if (!staged || staged.tree === staged.base) return;
  const others = [staged.base, ...(source ? [source] : []), await snapshotTree(repo, "worktree")];
  const [files = [], ...rest] = await Promise.all(
    others.map((base) => listChangedFiles(repo, { base, head: staged.tree })),
  );
  const differences = rest.map((changed) => new Set(changed.map(({ path }) => path)));
  const paths = files
    .filter(({ path, after }) => after !== "" && differences.every((differing) => differing.has(path)))
    .map(({ path }) => path);
  if (paths.length === 0) return;
  await updateRef(repo, ref, (await commitSnapshot(repo, staged.tree, (await findCommit(repo, "HEAD"))?.id)).id);
  notify(`Kept what was only staged of ${describeSetAside({ ref, paths })}.`);
}

function newKeptRef(): string {
  return `${KEPT_REFS}/${timestamp().slice(0, 10)}-${randomUUID().slice(0, 8)}`;
}
