import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ROUND_FILES } from "../formats/round-files.ts";
import { setAsideTornLine } from "../ledger/json-lines.ts";
import { UNFINISHED_MARK } from "../ledger/read-round.ts";
import { readSeries, refuseLastingDamage } from "../ledger/read-series.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import { checkRecordPath, prepareRecordPath } from "../ledger/record-path.ts";
import type { RecordedRound, Series } from "../ledger/series.ts";
import { finishRound, removeUnfinishedRound } from "../ledger/write-round.ts";
import { Refusal } from "../support/errors.ts";
import { writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { findBackupOfUntracked, keepBackup } from "./follow/keep-backup.ts";
import { loadRound } from "./load-round.ts";
import { renderSummary } from "./render-summary.ts";
import { withSeriesLock } from "./series-lock.ts";

/** Checks a change against the series, and returns the function that writes it. It may refuse, and writes nothing. */
type Decide<T> = (series: Series) => Promise<() => T | Promise<T>> | (() => T | Promise<T>);

export interface SeriesPlace extends RecordPath {
  /** The new round's folder, if only that has to be ignored by git. */
  out?: string;
  /** The change adds a decision, which records that cannot be read elsewhere in the series do not stop. */
  amends?: boolean;
  /** It writes only inside rounds, whose place was checked when they were held. */
  staysInRounds?: boolean;
}

/** The only way to write to a series. A refusal leaves everything as it was, and has not even made its folder. */
export async function updateSeries<T>(place: SeriesPlace, host: Host, decide: Decide<T>): Promise<T> {
  const seen = readSeries(place.path);
  const checkAndDecide = (series: Series) => checkUpdate(place, series, host).then(() => decide(series));
  // What another writer was just doing may be the only reason for a refusal. It is then decided again under the lock.
  const early = await checkAndDecide(seen).catch((error) => {
    if (!(error instanceof Refusal) || isDeepStrictEqual(readSeries(place.path), seen)) throw error;
  });
  prepareRecordPath(place, host);
  return withSeriesLock(place.path, host, async () => {
    const series = readSeries(place.path);
    const write = early && isDeepStrictEqual(series, seen) ? early : await checkAndDecide(series);
    const backup =
      place.recordsFolder && !place.staysInRounds ? place.backup : await findBackupOfUntracked(place, host);
    mendSeries(series, host);
    try {
      return await write();
    } finally {
      // A run that fails or is interrupted may have recorded reviews too.
      await keepBackup({ ...place, backup }, host);
    }
  });
}

/** The refusals that apply to any change: a place that git would commit, and records that cannot be read. */
export async function checkUpdate(place: SeriesPlace, series: Series, host: Host): Promise<void> {
  if (!place.staysInRounds) await checkRecordPath({ ...place, path: place.out ?? place.path }, host);
  if (!place.amends) refuseLastingDamage(series);
}

/** Changes a recorded round, and returns it as it is afterwards. */
export function updateRound<T>(
  { folder }: RecordedRound,
  host: Host,
  decide: (recorded: RecordedRound, series: Series) => Promise<() => T> | (() => T),
): Promise<{ recorded: RecordedRound; value: T }> {
  return updateSeries(
    { path: path.dirname(folder), kind: "folder", amends: true, staysInRounds: true },
    host,
    async (series) => {
      const write = await decide(findIn(series, folder), series);
      return () => ({ value: write(), recorded: refreshSummary(folder) });
    },
  );
}

/** Rewrites a round's summary, and those of the rounds whose findings it has rechecked. */
export function refreshSummary(folder: string): RecordedRound {
  const recorded = loadRound(folder);
  const earlier = recorded.round.rechecks_on ? readSeries(path.dirname(folder)).rounds : [];
  for (const each of [
    recorded,
    ...earlier.filter(({ rechecks }) => rechecks?.some(({ round }) => round === recorded.name)),
  ])
    writeFileAtomic(path.join(each.folder, ROUND_FILES.summary), renderSummary(each));
  return recorded;
}

function findIn({ rounds, dryRuns, retired }: Series, folder: string): RecordedRound {
  return [...rounds, ...dryRuns, ...retired].find((recorded) => recorded.folder === folder) ?? loadRound(folder);
}

/** Clears up after a crash. */
function mendSeries(series: Series, host: Host): void {
  for (const { path: file } of series.damage.filter(({ isTorn }) => isTorn)) {
    setAsideTornLine(file);
    host.notify(`Moved the incomplete last line of ${file} to ${path.basename(file)}.torn.`);
  }
  for (const folder of series.unfinished) {
    removeUnfinishedRound(folder);
    host.notify(`${path.basename(folder)} was interrupted before any review was recorded, and is removed.`);
  }
  for (const { name, folder, round } of [...series.rounds, ...series.dryRuns]) {
    if (!fs.existsSync(path.join(folder, UNFINISHED_MARK))) continue;
    refreshSummary(folder);
    finishRound(folder);
    const kept = Object.values(round.reviewers).filter(({ status }) => status === "completed");
    host.notify(
      `${name} was interrupted. It keeps the reviews that had completed: ${kept.map((each) => each.name).join(", ") || "none"}.`,
    );
  }
}
