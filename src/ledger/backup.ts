// A working tree can be cleaned or removed. So the git directory, which all of them share, keeps a backup of the records
// that travel. It has the layout of a series, and docs/contracts/round.md describes it.

import fs from "node:fs";
import path from "node:path";
import { RECORDS_FOLDER, recordsFolderOf } from "../config/records-folder.ts";
import type { Repo } from "../git/repository.ts";
import { errorCode } from "../support/errors.ts";
import { isInside, listFolder, makePrivateFolder, PRIVATE_FILE, readFileIfExists } from "../support/files.ts";
import { SCRATCH_SERIES, seriesNameOf } from "./series-name.ts";
import { FILES_OF_ROUND, FILES_OF_SERIES } from "./sharing/ref-format.ts";

export interface Backup {
  folder: string;
  commonDir: string;
  /** The records folder that the series lies in, from the top of its working tree. */
  recordsName: string;
}

/** The lists beside the backups: the renames of branches that were followed, and the values that `records` has had. */
type BackupList = "renames" | "records-folders";

/** Only a series in the records folder has a backup. Whoever names another place looks after it. */
export function seriesBackupOf(
  { root, commonDir }: Pick<Repo, "root" | "commonDir">,
  series: string,
): Backup | undefined {
  const recordsFolder = recordsFolderOf(root);
  const name = path.relative(recordsFolder, series);
  if (name === "" || name === SCRATCH_SERIES || !isInside(recordsFolder, series)) return undefined;
  // A series further down is no branch's, and no branch's series starts with "@".
  const folder = backupFolderOf(commonDir, name.includes("/") ? `@${seriesNameOf(name)}` : name);
  return { folder, commonDir, recordsName: path.relative(root, recordsFolder) };
}

export function backupFolderOf(commonDir: string, seriesName: string): string {
  return path.join(commonDir, "spar/series", seriesName);
}

export function hasBackups(commonDir: string): boolean {
  return fs.existsSync(backupFolderOf(commonDir, ""));
}

/** Whether `other` has each record file of `folder`, byte for byte. It parses nothing, as every command asks it. */
export function hasAllFilesOf(other: string, folder: string): boolean {
  const rounds = listFolder(folder).filter((entry) => !entry.isFile() && !entry.name.startsWith(".spar-"));
  const files = [...FILES_OF_SERIES, ...rounds.flatMap(({ name }) => FILES_OF_ROUND.map((file) => `${name}/${file}`))];
  try {
    return files.every(
      (file) => !fs.existsSync(`${folder}/${file}`) || read(`${folder}/${file}`) === read(`${other}/${file}`),
    );
  } catch (error) {
    if (!errorCode(error)) throw error;
    return false;
  }
}

export function readBackupList(commonDir: string, list: BackupList): string[] {
  return (readFileIfExists(path.join(commonDir, "spar", list))?.toString() ?? "").split("\n").filter(Boolean);
}

export function addToBackupList(commonDir: string, list: BackupList, line: string): void {
  if (readBackupList(commonDir, list).includes(line)) return;
  makePrivateFolder(path.join(commonDir, "spar"));
  fs.appendFileSync(path.join(commonDir, "spar", list), `${line}\n`, { mode: PRIVATE_FILE });
}

/** So that the series is found when the project names yet another folder. */
export function noteRecordsFolder({ commonDir, recordsName }: Backup): void {
  if (recordsName !== RECORDS_FOLDER) addToBackupList(commonDir, "records-folders", recordsName);
}

function read(file: string): string {
  return fs.readFileSync(file, "latin1");
}
