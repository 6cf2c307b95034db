import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { SERIES_FILES } from "../../formats/round-files.ts";
import { holdsRounds } from "../../ledger/read-round.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { checkRecordPath, prepareRecordPath, type RecordPath } from "../../ledger/record-path.ts";
import { mergeFolders } from "../../ledger/sharing/merge-folders.ts";
import { listFolder, makePrivateFolder, removeIfEmpty } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { SERIES_LOCK, withSeriesLock } from "../series-lock.ts";
import { refreshSummary } from "../store.ts";
import { isUntracked, keepBackup } from "./keep-backup.ts";

export interface MoveOptions {
  /** The source stays too. */
  keepsSource?: boolean;
}

/** Moves a series within a working tree. False if git tracks the source: a move would pass it off as our own records. */
export async function moveSeries(
  source: string,
  target: RecordPath,
  host: Host,
  options?: MoveOptions,
): Promise<boolean> {
  if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isDirectory() || !(await isUntracked(source, host)))
    return false;
  await checkRecordPath(target, host);
  prepareRecordPath(target, host);
  for (const folder of await moveFolder(source, target.path, host, options)) refreshSummary(folder);
  await keepBackup(target, host);
  return true;
}

/** Moves the files, or merges the records if the target has its own. Returns the rounds that a merge has changed. */
export async function moveFolder(
  source: string,
  target: string,
  host: Host,
  { keepsSource }: MoveOptions = {},
): Promise<string[]> {
  // Where the file system ignores case, both names can be one folder, whose lock would wait for itself.
  const [from, to] = [source, target].map((folder) => fs.statSync(folder, { bigint: true, throwIfNoEntry: false }));
  if (from && from.ino === to?.ino && from.dev === to.dev) {
    if (fs.lstatSync(target).isDirectory()) fs.renameSync(source, target);
    return [];
  }
  const changed = await withSeriesLock(target, host, () =>
    withSeriesLock(source, host, async () => {
      const clashes = entriesOf(target).some((name) => name !== SERIES_FILES.gate && entriesOf(source).includes(name));
      if (!clashes && !holdsRounds(target)) {
        const transfer = keepsSource ? copyTree : fs.renameSync;
        for (const name of entriesOf(source)) transfer(path.join(source, name), path.join(target, name));
        return [];
      }
      const merged = await mergeFolders(readSeries(source), readSeries(target), host);
      if (!keepsSource) setAside(source, target);
      return merged;
    }),
  );
  removeIfEmpty(source);
  return changed;
}

function copyTree(source: string, target: string): void {
  fs.cpSync(source, target, { recursive: true });
}

/** Packets and raw output are kept out of the readers' sight. A damaged round stays in sight, so that it blocks. */
function setAside(source: string, target: string): void {
  const id = randomUUID().slice(0, 8);
  const aside = path.join(target, `.spar-merged-${id}`);
  const damaged = readSeries(source).damage.map(({ round }) => round);
  makePrivateFolder(aside);
  for (const name of entriesOf(source)) {
    const destination = damaged.includes(name) ? path.join(target, `${name}-${id}`) : path.join(aside, name);
    fs.renameSync(path.join(source, name), destination);
  }
}

function entriesOf(folder: string): string[] {
  return listFolder(folder).flatMap(({ name }) => (name.startsWith(SERIES_LOCK) ? [] : name));
}
