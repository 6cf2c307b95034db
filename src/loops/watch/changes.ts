import type { WatchMemory } from "../../formats/schemas/watch.ts";
import { type Commit, findCommit, isAncestor } from "../../git/commits.ts";
import { type ChangedFile, findIntactVersions } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { commitSnapshot, emptyCommit, treeWithVersions } from "../../git/snapshot.ts";
import { countOf, shortId } from "../../support/wording.ts";
import type { Snapshot } from "./observe.ts";
import { NO_COMMIT } from "./state/baseline.ts";

/** The two commits of a review. */
export interface WatchedChange {
  base: Commit;
  head: Commit;
  /** For the user, such as "your edits to 2 files". */
  title: string;
  /** The real head, if `base` holds uncommitted work on top of it. */
  committed?: Commit;
}

/** Undefined if the head has not moved, or has moved without bringing anything new. Then it is adopted quietly. */
export async function findNewCommits(
  repo: Repo,
  { head, isUnborn }: Snapshot,
  storedHead: string,
  memory: WatchMemory,
): Promise<WatchedChange | undefined> {
  if (isUnborn || storedHead === "" || storedHead === head.id || memory.heads.includes(head.id)) return undefined;
  const old = storedHead === NO_COMMIT ? await emptyCommit(repo) : await findCommit(repo, storedHead);
  if (!old || old.tree === head.tree || (await isAncestor(repo, head.id, old.id))) return undefined;
  const parent = await parentOf(repo, head);
  const isRange = storedHead === NO_COMMIT || (await isAncestor(repo, old.id, head.id));
  const base = isRange ? old : parent;
  if (base.tree === head.tree) return undefined;
  const title = `${base.id === parent.id ? "commit" : "the commits up to"} ${shortId(head.id)}`;
  return { base, head, title };
}

/** The base is the snapshot with only these files put back, so the diff is exactly what no review has seen. */
export async function unreviewedChange(
  repo: Repo,
  snapshot: Snapshot,
  files: readonly ChangedFile[],
  reviewed: WatchMemory["files"],
): Promise<WatchedChange> {
  const reviewedVersions = reviewed.map(({ version }) => version);
  const intact = await findIntactVersions(repo, reviewedVersions);
  const readable = reviewed.filter(({ version }) => intact.has(version));
  const earlier = new Map(readable.map(({ path, version }) => [path, version]));
  const versions = files.map(({ path, rawPath, before }) => ({ rawPath, version: earlier.get(path) ?? before }));
  const base = await commitSnapshot(repo, await treeWithVersions(repo, snapshot.tree, versions));
  return {
    base,
    head: await commitSnapshot(repo, snapshot.tree, base.id),
    title: `your edits to ${files.length === 1 ? files[0]?.path : countOf(files.length, "file")}`,
    committed: snapshot.head,
  };
}

/** All that was written since the plan began. If that is lost or is nothing, as much as it takes to have a change. */
export async function wholePlanChange(repo: Repo, snapshot: Snapshot, planBase: string | null): Promise<WatchedChange> {
  const empty = await emptyCommit(repo);
  const start = planBase === null ? empty : await findCommit(repo, planBase);
  const candidates = [start, snapshot.head, await parentOf(repo, snapshot.head)];
  const base = candidates.find((commit) => commit && commit.tree !== snapshot.tree) ?? empty;
  return { base, head: await commitSnapshot(repo, snapshot.tree, base.id), title: "the whole plan" };
}

async function parentOf(repo: Repo, commit: Commit): Promise<Commit> {
  return (await findCommit(repo, `${commit.id}^`)) ?? emptyCommit(repo);
}
