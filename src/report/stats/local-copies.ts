import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { SERIES_FILES } from "../../formats/round-files.ts";
import { listWorkingTrees, type Repo } from "../../git/repository.ts";
import { backupFolderOf, seriesBackupOf } from "../../ledger/backup.ts";
import { holdsRounds, isRoundFolder, readRound } from "../../ledger/read-round.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { Damage, Series } from "../../ledger/series.ts";
import { SCRATCH_SERIES } from "../../ledger/series-name.ts";
import { recordsOf } from "../../ledger/sharing/records.ts";
import { listFormerFolders } from "../../series/follow/former-folders.ts";
import { errorCode, errorMessage, UserError } from "../../support/errors.ts";
import { displayPath, listFolder } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import type { FoundCopies, SeriesCopy } from "./copies.ts";
import { readWholeCarry } from "./whole-carry.ts";

/** The series of every working tree, and the backups, which outlast a working tree that was cleaned or removed. */
export function readLocalCopies(repo: Repo, host: Host): FoundCopies {
  const found: FoundCopies = { copies: [], leftOut: [] };
  const damagedNames = new Set<string>();
  const seen = new Set<string>();
  const leaveOut = (folder: string, problem: string) =>
    found.leftOut.push({ source: displayPath(host.cwd, folder), problem });

  function tryFolder(folder: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof UserError || errorCode(error))) throw error;
      leaveOut(folder, errorMessage(error));
    }
  }

  function takeSeries(folder: string, name: string): void {
    const series = readSeries(folder);
    const explain = ({ path: file, problem }: Damage) => `${path.relative(folder, file)}: ${problem}`;
    const [damage] = series.damage;
    if (damage) {
      damagedNames.add(name);
      leaveOut(folder, explain(damage));
      return;
    }
    for (const each of findRetiredDamage(series)) leaveOut(path.join(folder, each.round ?? ""), explain(each));
    const records = recordsOf(series);
    if (records.rounds.length === 0) return;
    const copy: SeriesCopy = { name, records };
    found.copies.push(copy);
    tryFolder(path.join(folder, SERIES_FILES.gate), () => {
      copy.carriedHead = readWholeCarry(folder);
    });
  }

  function search(folder: string, root: string, isTop = false): void {
    if (seen.has(folder) || path.basename(folder) === SCRATCH_SERIES) return;
    seen.add(folder);
    tryFolder(folder, () => {
      const inner = listSubfolders(folder).filter((each) => !isRoundFolder(each));
      // An unreadable series would pass for a damaged round of the records folder.
      if (!isTop || holdsRounds(folder))
        takeSeries(folder, path.basename(seriesBackupOf({ ...repo, root }, folder)?.folder ?? folder));
      // A link may lead to a series, and also back up or to a whole disk.
      if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink())
        for (const each of inner) search(each, root);
    });
  }

  for (const root of listWorkingTrees(repo))
    tryFolder(root, () => {
      const current = recordsFolderOf(root);
      for (const folder of [current, ...listFormerFolders({ ...repo, root }, current)]) search(folder, root, true);
    });
  const backups = backupFolderOf(repo.commonDir, "");
  tryFolder(backups, () => {
    // As for the gate, a backup does not stand in for a damaged series.
    for (const folder of listSubfolders(backups).filter((each) => !damagedNames.has(path.basename(each))))
      tryFolder(folder, () => takeSeries(folder, path.basename(folder)));
  });
  return found;
}

function listSubfolders(folder: string): string[] {
  return listFolder(folder)
    .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
    .map(({ name }) => path.join(folder, name));
}

/** A restart makes a series sound again by leaving its damaged rounds behind. Their calls are missing all the same. */
function findRetiredDamage({ folder, restarts, retired }: Series): Damage[] {
  const names = new Set(restarts.flatMap(({ rounds }) => rounds.map(({ round }) => round)));
  return listSubfolders(folder)
    .filter((each) => names.has(path.basename(each)) && !retired.some((recorded) => recorded.folder === each))
    .map(readRound)
    .flatMap((reading) => (reading.kind === "damaged" ? reading.damage.slice(0, 1) : []));
}
