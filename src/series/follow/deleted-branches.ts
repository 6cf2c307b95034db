import { findCommit } from "../../git/commits.ts";
import {
  listEarlierNames,
  listLoggedBranches,
  listOwnCommits,
  listPastTips,
  listTipsLeftSince,
} from "../../git/reflog.ts";
import type { Repo } from "../../git/repository.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { Series } from "../../ledger/series.ts";
import { seriesNameOf } from "../../ledger/series-name.ts";
import { unique } from "../../support/collections.ts";
import type { Host } from "../../support/host.ts";
import { commitsHeldBy, handOver, hasHeldUnmerged, listFoldersOfBranch } from "./hand-over.ts";
import { tolerateBackupFailure } from "./keep-backup.ts";

/**
 * `git switch -c new; git branch -D old` is a rename that no reflog calls one. A branch without rounds takes over a
 * deleted branch's series if it stands at a commit that was reviewed there, or has held one and a finding is open.
 * So work that was only stacked on a finished branch starts with caps of its own. It takes a copy, as the deleted
 * branch may come back, or have other children.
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
    const series = folders.map(readSeries);
    const heads = series.flatMap((each) => headsThatLeadTo(repo, name, each, tip.id));
    if (heads.length === 0 || (await findCommit(repo, `refs/heads/${name}`))) continue;
    if ((await hasHeldUnmerged(repo, branch, heads)) && !(await isStackedOnHeir(repo, branch, series)))
      await tolerateBackupFailure(host, () => handOver(repo, { from: name, to: branch }, host, { keepsSource: true }));
  }
}

function headsThatLeadTo(repo: Repo, branch: string, series: Series, tip: string): string[] {
  const heads = series.rounds.map(({ round }) => round.head);
  if (!hasOpenFinding(series)) return heads.filter((head) => head === tip);
  // The reviewed commits may have been rewritten before the work moved on. What a living branch made is no rewrite.
  const lastReview = Math.max(...series.rounds.map(({ round }) => Date.parse(round.started_at)));
  const ofLiving = new Set(listLoggedBranches(repo).flatMap((name) => listOwnCommits(repo, name)));
  return [...heads, ...listTipsLeftSince(repo, branch, lastReview).filter((id) => !ofLiving.has(id))];
}

/** Whether the branch builds on one that has taken the series over, and has gone on reviewing or closed its findings. */
async function isStackedOnHeir(repo: Repo, branch: string, series: readonly Series[]): Promise<boolean> {
  const old = series.flatMap(({ rounds }) => rounds.map(({ round }) => round));
  const commits = unique([...listLoggedBranches(repo), ...listEarlierNames(repo, branch)]).flatMap((name) =>
    listFoldersOfBranch(repo, name)
      .map(readSeries)
      .flatMap((heir) => {
        const rounds = [...heir.retired, ...heir.rounds].map(({ round }) => round);
        if (!old.every(({ started_at }) => rounds.some((round) => round.started_at === started_at))) return [];
        const laterHeads = rounds.map(({ head }) => head).filter((head) => !old.some((round) => round.head === head));
        return hasOpenFinding(heir) ? laterHeads : [...laterHeads, ...listPastTips(repo, name).slice(-1)];
      }),
  );
  return (await commitsHeldBy(repo, branch, commits)).length > 0;
}

function hasOpenFinding({ rounds }: Series): boolean {
  return rounds.flatMap(findingStates).some(({ isOpen }) => isOpen);
}
