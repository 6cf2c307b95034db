import { type BranchRename, listRenames } from "../../git/reflog.ts";
import type { Repo } from "../../git/repository.ts";
import { addToBackupList, hasBackups, readBackupList } from "../../ledger/backup.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { Host } from "../../support/host.ts";
import { commitsHeldBy, handOver, listFoldersOfBranch } from "./hand-over.ts";
import { tolerateBackupFailure } from "./keep-backup.ts";

/** Follows each `git branch --move` once, whichever branch is asked about: the old name may be in use again. */
export async function followRenames(repo: Repo, host: Host): Promise<void> {
  const followed = new Set(readBackupList(repo.commonDir, "renames"));
  for (const rename of inSafeOrder(listRenames(repo).filter(({ id }) => !followed.has(id)))) {
    await tolerateBackupFailure(host, async () => {
      if (rename.from !== rename.to) await followRename(repo, rename, host);
      if (hasBackups(repo.commonDir)) addToBackupList(repo.commonDir, "renames", rename.id);
    });
  }
}

async function followRename(repo: Repo, rename: BranchRename, host: Host): Promise<void> {
  const series = listFoldersOfBranch(repo, rename.from).map(readSeries);
  if (series.length === 0) return;
  const lastHeads = series.flatMap(({ rounds }) => rounds.at(-1)?.round.head ?? []);
  if ((await commitsHeldBy(repo, rename.from, lastHeads)).length === 0) return handOver(repo, rename, host);
  // A new branch of the old name has the work that was last reviewed. It keeps the series, which may be about both.
  const heads = series.flatMap(({ rounds }) => rounds.map(({ round }) => round.head));
  if ((await commitsHeldBy(repo, rename.to, heads)).length > 0)
    await handOver(repo, rename, host, { keepsSource: true });
}

/** A name hands its old series on before it receives another. */
function inSafeOrder(renames: readonly BranchRename[]): BranchRename[] {
  const ready = renames.filter(({ to }) => !renames.some((other) => other.from === to && other.to !== to));
  if (ready.length === 0) return [...renames];
  return [...ready, ...inSafeOrder(renames.filter((rename) => !ready.includes(rename)))];
}
