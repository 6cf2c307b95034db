import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { RecordedRound, Series } from "../ledger/series.ts";
import { mendSeries, withSeriesLock } from "../ledger/series-lock.ts";
import { writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { loadRound } from "./locate.ts";
import { renderSummary } from "./render-summary.ts";

/** Checks a change against the records as they stand under the lock, and returns the function that writes it. */
type Decide<T> = (recorded: RecordedRound, series: Series) => Promise<() => T> | (() => T);

/** Changes a recorded round. A refusal from `decide` leaves everything as it was. */
export function updateRound<T>(
  folder: string,
  host: Host,
  decide: Decide<T>,
): Promise<{ recorded: RecordedRound; value: T }> {
  // Refuse a wrong path before the lock makes a folder for it.
  loadRound(folder);
  return withSeriesLock(path.dirname(folder), host, async (series) => {
    const write = await decide(loadRound(folder), series);
    mendSeries(series, host);
    const value = write();
    return { recorded: refreshSummary(folder), value };
  });
}

export function refreshSummary(folder: string): RecordedRound {
  const recorded = loadRound(folder);
  writeFileAtomic(path.join(folder, ROUND_FILES.summary), renderSummary(recorded));
  return recorded;
}
