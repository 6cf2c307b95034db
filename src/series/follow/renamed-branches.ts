import { type BranchRename, listBorrowedTips, listRenames } from "../../git/reflog.ts";
import type { Repo } from "../../git/repository.ts";
import { addToBackupList, hasBackups, readBackupList } from "../../ledger/backup.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { Series } from "../../ledger/series.ts";
import type { Host } from "../../support/host.ts";
import { commitsHeldBy, handOver, hasHeldUnmerged, listFoldersOfBranch } from "./hand-over.ts";
import { tolerateBackupFailure } from "./keep-backup.ts";

/** Follows each `git branch --move` once, whichever branch is asked about: the old name may be in use again. */
export async function followRenames(repo: Repo, host: Host): Promise<void> {
  const followed = new Set(readBackupList(repo.commonDir, "renames"));
  const take = async (id: string, step: () => Promise<void>) => {
    followed.add(id);
    await tolerateBackupFailure(host, async () => {
      await step();
      if (hasBackups(repo.commonDir)) addToBackupList(repo.commonDir, "renames", id);
    });
  };
  const parking = ({ id }: BranchRename) => `${id} parked`;
  const renames = listRenames(repo);
  for (;;) {
    const pending = renames.filter(({ id }) => !followed.has(id));
    const leaving = pending.filter((rename) => rename.from !== rename.to && !followed.has(parking(rename)));
    // A name hands its old series on before it receives another.
    const next = pending.find(({ to }) => !leaving.some(({ from }) => from === to)) ?? leaving[0];
    if (!next) return;
    // If all wait for each other, as after a swap, one series goes by way of a name that no branch can have.
    const parked = `the former ${next.from}`;
    if (leaving.some(({ from }) => from === next.to))
      await take(parking(next), () => followRename(repo, next, parked, { ...host, notify() {} }));
    else if (followed.has(parking(next))) await take(next.id, () => handOver(repo, { ...next, from: parked }, host));
    else await take(next.id, () => followRename(repo, next, next.to, host));
  }
}

async function followRename(repo: Repo, rename: BranchRename, target: string, host: Host): Promise<void> {
  const { from, to } = rename;
  const series = from === to ? [] : listFoldersOfBranch(repo, from).map(readSeries);
  if (series.length === 0) return;
  const heads = series.flatMap(({ rounds }) => rounds.map(({ round }) => round.head));
  const lastHeads = series.flatMap(({ rounds }) => rounds.at(-1)?.round.head ?? []);
  // Unmerged work that came from elsewhere may have been reviewed, and then rewritten, before the branch was made.
  const since = (await hasHeldUnmerged(repo, to, listBorrowedTips(repo, to))) ? 0 : rename.since;
  if (!series.some((each) => mayDateFrom(each, since, rename.until)) && !(await hasHeldUnmerged(repo, to, heads)))
    return;
  // A new branch of the old name keeps the series too if it has the work that was last reviewed, unless it had
  // another name during all the rounds.
  const cameLater = listRenames(repo).some(
    ({ to: name, until }) => name === from && !series.some((each) => mayDateFrom(each, until)),
  );
  const keepsSource = !cameLater && (await commitsHeldBy(repo, from, lastHeads)).length > 0;
  await handOver(repo, { from, to: target }, host, { keepsSource });
}

/** Another branch may have had the name before or since. Commits alone cannot tell: a plan's head is the base's. */
function mayDateFrom({ rounds, damage }: Series, since: number, until = Infinity): boolean {
  const times = rounds.map(({ round }) => Date.parse(round.started_at));
  return damage.length > 0 || times.length === 0 || times.some((time) => since <= time && time < until);
}
