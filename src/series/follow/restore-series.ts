import fs from "node:fs";
import path from "node:path";
import { hasAllFilesOf } from "../../ledger/backup.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import type { Series } from "../../ledger/series.ts";
import { mergeFolders, planFolderMerge } from "../../ledger/sharing/merge-folders.ts";
import { unique } from "../../support/collections.ts";
import { ignoreUserError } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { refreshSummary, updateSeries } from "../store.ts";
import { findBackupOfUntracked } from "./keep-backup.ts";

/** Brings back what the backup has and the series lacks. A damaged series is left as it is, and so goes on blocking. */
export async function restoreSeries(place: RecordPath, host: Host): Promise<void> {
  const { backup } = place;
  if (!backup || hasAllFilesOf(place.path, backup.folder)) return;
  const [seen, kept] = [readSeries(place.path), readSeries(backup.folder)];
  if (seen.damage.length > 0) return;
  if (lostDamagedRounds(kept, seen).length === 0 && !(await planFolderMerge(kept, seen, host))) return;
  await updateSeries(place, host, (series) => async () => {
    const latest = readSeries(backup.folder);
    for (const folder of await mergeFolders(latest, series, host)) refreshSummary(folder);
    // Such a round may have held a defect. In the series it blocks, until it is repaired or left behind.
    for (const name of lostDamagedRounds(latest, series))
      fs.cpSync(path.join(latest.folder, name), path.join(series.folder, name), { recursive: true });
    host.notify(`Brought ${displayPath(host.cwd, series.folder)} up to date from its backup in the git directory.`);
  });
}

/** For a series that is known only by its path, and may be another working tree's. */
export async function restoreSeriesAt(folder: string, host: Host): Promise<void> {
  const place: RecordPath = { path: folder, kind: "folder" };
  await restoreSeries({ ...place, backup: await findBackupOfUntracked(place, host) }, host).catch(ignoreUserError);
}

function lostDamagedRounds(backup: Series, { folder }: Series): string[] {
  const names = unique(backup.damage.flatMap(({ round }) => round ?? []));
  return names.filter((name) => !fs.existsSync(path.join(folder, name)));
}
