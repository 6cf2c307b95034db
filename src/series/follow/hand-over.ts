import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { commitsContainedIn, findCommit } from "../../git/commits.ts";
import { findForkPoint } from "../../git/fork-point.ts";
import { listPastTips } from "../../git/reflog.ts";
import { listWorkingTrees, type Repo } from "../../git/repository.ts";
import { backupFolderOf } from "../../ledger/backup.ts";
import { holdsRounds } from "../../ledger/read-round.ts";
import { recordPathOf } from "../../ledger/record-path.ts";
import { seriesNameOf } from "../../ledger/series-name.ts";
import type { Host } from "../../support/host.ts";
import { type MoveOptions, moveFolder, moveSeries } from "./move-series.ts";

/**
 * Gives one branch's series to another, in every working tree and in the backup. It moves whole, so if two branches
 * were reviewed under one name, the receiver can block on the other's defect until a restart.
 */
export async function handOver(
  repo: Repo,
  { from, to }: { from: string; to: string },
  host: Host,
  options?: MoveOptions,
): Promise<void> {
  let hasMoved = false;
  const [source, target] = [
    backupFolderOf(repo.commonDir, seriesNameOf(from)),
    backupFolderOf(repo.commonDir, seriesNameOf(to)),
  ];
  for (const root of listWorkingTrees(repo)) {
    const folder = folderIn(root, from);
    if (!holdsRounds(folder)) continue;
    if (await moveSeries(folder, recordPathOf({ ...repo, root }, folderIn(root, to)), host, options)) hasMoved = true;
  }
  if (fs.existsSync(source)) {
    await moveFolder(source, target, { ...host, notify() {} }, options);
    hasMoved = true;
  }
  if (hasMoved) host.notify(`${to} has taken over the review records of ${from}.`);
}

/** The folders that hold rounds under a branch's name: its backup, and its series in each working tree. */
export function listFoldersOfBranch(repo: Repo, branch: string): string[] {
  const folders = listWorkingTrees(repo).map((root) => folderIn(root, branch));
  return [backupFolderOf(repo.commonDir, seriesNameOf(branch)), ...folders].filter(holdsRounds);
}

/** Those of the commits that a local branch contains, or has pointed to before an amend or a rebase. */
export async function commitsHeldBy(repo: Repo, branch: string, ids: readonly string[]): Promise<string[]> {
  const tip = await findCommit(repo, `refs/heads/${branch}`);
  if (!tip) return [];
  const held = new Set([...listPastTips(repo, branch), ...(await commitsContainedIn(repo, tip.id, ids))]);
  return ids.filter((id) => held.has(id));
}

/** What the default branch has is in every new branch, and says nothing about this one. */
export async function hasHeldUnmerged(repo: Repo, branch: string, ids: readonly string[]): Promise<boolean> {
  const held = await commitsHeldBy(repo, branch, ids);
  const tip = held.length > 0 && (await findCommit(repo, `refs/heads/${branch}`));
  if (!tip) return false;
  const fork = await findForkPoint(repo, tip.id);
  if ("problem" in fork) return true;
  const merged = await commitsContainedIn(repo, fork.commit, held);
  return !fork.isOnBranch && held.some((id) => !merged.has(id));
}

function folderIn(root: string, branch: string): string {
  return path.join(recordsFolderOf(root), seriesNameOf(branch));
}
