import { commitsContainedIn, findCommit } from "../../git/commits.ts";
import { findForkPoint } from "../../git/fork-point.ts";
import { listEarlierNames, listLoggedBranches } from "../../git/reflog.ts";
import type { Repo } from "../../git/repository.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { Series } from "../../ledger/series.ts";
import { seriesNameOf } from "../../ledger/series-name.ts";
import type { Host } from "../../support/host.ts";
import { commitsHeldBy, handOver, listFoldersOfBranch } from "./hand-over.ts";
import { tolerateBackupFailure } from "./keep-backup.ts";

/**
 * `git switch -c new; git branch -D old` is a rename that no reflog calls one. A branch without rounds takes over a
 * deleted branch's series if it stands at a commit that was reviewed there, or has held one and a finding is open.
 * So work that was only stacked on a finished branch starts with caps of its own.
 */
export async function adoptDeletedBranch(repo: Repo, seriesName: string, host: Host): Promise<void> {
  const living = listLoggedBranches(repo);
  const branch = living.find((name) => seriesNameOf(name) === seriesName);
  if (branch === undefined) return;
  const deleted = listEarlierNames(repo, branch)
    .filter((name) => !living.includes(name))
    .map((name) => ({ name, folders: listFoldersOfBranch(repo, name) }))
    .filter(({ folders }) => folders.length > 0);
  const tip = deleted.length > 0 && (await findCommit(repo, `refs/heads/${branch}`));
  if (!tip) return;
  for (const { name, folders } of deleted) {
    const heads = folders.map(readSeries).flatMap((series) => headsThatLeadTo(series, tip.id));
    if (heads.length === 0 || (await findCommit(repo, `refs/heads/${name}`))) continue;
    if (await hasUnmerged(repo, tip.id, await commitsHeldBy(repo, branch, heads)))
      await tolerateBackupFailure(host, () => handOver(repo, { from: name, to: branch }, host));
  }
}

function headsThatLeadTo({ rounds }: Series, tip: string): string[] {
  const heads = rounds.map(({ round }) => round.head);
  return rounds.flatMap(findingStates).some(({ isOpen }) => isOpen) ? heads : heads.filter((head) => head === tip);
}

/** What the default branch has is in every new branch, and says nothing about this one. */
async function hasUnmerged(repo: Repo, tip: string, ids: readonly string[]): Promise<boolean> {
  if (ids.length === 0) return false;
  const fork = await findForkPoint(repo, tip);
  if ("problem" in fork) return true;
  const merged = await commitsContainedIn(repo, fork.commit, ids);
  return !fork.isOnBranch && ids.some((id) => !merged.has(id));
}
