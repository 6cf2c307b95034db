import fs from "node:fs";
import { findExposure } from "../../git/ignored.ts";
import { findRepository } from "../../git/repository.ts";
import { type Backup, hasAllFilesOf, noteRecordsFolder, seriesBackupOf } from "../../ledger/backup.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import { mergeFolders, planFolderMerge } from "../../ledger/sharing/merge-folders.ts";
import { isOneOf } from "../../support/collections.ts";
import { errorCode, errorMessage } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { withSeriesLock } from "../series-lock.ts";

/** Adds to the backup what it lacks of a series whose place has been checked. Ctrl-C does not stop it. */
export async function keepBackup({ path: folder, backup }: RecordPath, host: Host): Promise<void> {
  if (!backup) return;
  const quiet = { ...host, signal: new AbortController().signal, notify() {} };
  await tolerateBackupFailure(host, async () => {
    if (await isBehind(backup, folder, host))
      await withSeriesLock(backup.folder, quiet, () =>
        mergeFolders(readSeries(folder), readSeries(backup.folder), quiet),
      );
    if (fs.existsSync(backup.folder)) noteRecordsFolder(backup);
  });
}

/** For a series whose place was not checked. Tracked records must not come back from the backup as untracked ones. */
export async function keepBackupIfUntracked(place: RecordPath, host: Host): Promise<void> {
  if (!place.backup || !(await isBehind(place.backup, place.path, host))) return;
  if (await isUntracked(place.path, host)) await keepBackup(place, host);
}

export async function isUntracked(folder: string, host: Host): Promise<boolean> {
  const exposure = await findExposure(host.env, folder, "folder");
  return exposure === undefined || exposure.kind === "unignored";
}

/** For a write that knows its series only by a path, which a link may have led out of the repository. */
export async function findBackupOfUntracked(place: RecordPath, host: Host): Promise<Backup | undefined> {
  const backupNear = async (folder: string) => {
    const repo = await findRepository(host, folder);
    return "root" in repo ? seriesBackupOf(repo, place.path) : undefined;
  };
  const backup = place.backup ?? (await backupNear(host.cwd)) ?? (await backupNear(place.path));
  return backup && (await isUntracked(place.path, host)) ? backup : undefined;
}

/** An agent's sandbox often makes the git directory read-only. The records themselves are written all the same. */
export async function tolerateBackupFailure(host: Host, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!isOneOf(["EROFS", "EACCES", "EPERM"], errorCode(error))) throw error;
    host.notify(`The records' backup in the git directory is not up to date: ${errorMessage(error)}`);
  }
}

async function isBehind(backup: Backup, folder: string, host: Host): Promise<boolean> {
  if (hasAllFilesOf(backup.folder, folder)) return false;
  return (await planFolderMerge(readSeries(folder), readSeries(backup.folder), host)) !== undefined;
}
