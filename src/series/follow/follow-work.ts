import path from "node:path";
import type { Repo } from "../../git/repository.ts";
import { holdsRounds } from "../../ledger/read-round.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import type { Host } from "../../support/host.ts";
import { adoptDeletedBranch } from "./deleted-branches.ts";
import { leaveFormerFolders } from "./former-folders.ts";
import { followRenames } from "./renamed-branches.ts";
import { restoreSeries, restoreSeriesAt } from "./restore-series.ts";

/**
 * Gathers a series' records from wherever git or the project's file has left them: a former records folder, an earlier
 * name of the branch, and the backup. If they are in place, which is nearly always, it writes nothing, and asks git only
 * about a series outside this working tree's records folder.
 */
export async function followWork(repo: Repo | undefined, place: RecordPath, host: Host): Promise<void> {
  if (!repo || !place.recordsFolder) return restoreSeriesAt(place.path, host);
  await leaveFormerFolders(repo, host);
  if (!place.backup) return;
  await followRenames(repo, host);
  if (!holdsRounds(place.backup.folder) && readSeries(place.path).rounds.length === 0)
    await adoptDeletedBranch(repo, path.basename(place.backup.folder), host);
  await restoreSeries(place, host);
}
