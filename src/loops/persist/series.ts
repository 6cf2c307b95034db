import path from "node:path";
import { capUse } from "../../gate/caps.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { prepareRecordsFolder } from "../../ledger/record-path.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { asJudged } from "../../series/as-judged.ts";
import type { GateRequest } from "../../series/gate.ts";
import { makePrivateFolder, writeFileAtomic } from "../../support/files.ts";
import type { PersistRun } from "./run.ts";

export function countRoundsLeft({ series, config }: Pick<PersistRun, "series" | "config">): number {
  const { allowed, counted } = capUse(readSeries(series.path), "code", config.caps);
  return Math.max(0, allowed - counted);
}

/** The rounds of the run's series, with findings open just as they are for the gate. */
export function readJudgedRounds({ repo, series }: PersistRun): Promise<RecordedRound[]> {
  return asJudged(repo, readSeries(series.path).rounds);
}

/** Asks for the gate of the run's series. It is named, because the working tree may have left its branch. */
export function gateRequestOf({ series, repo, state }: PersistRun): GateRequest {
  return { targets: [series.path], repo: repo.root, base: state.options.base };
}

export function prepareSeries({ series, host }: PersistRun): void {
  if (series.recordsFolder) prepareRecordsFolder(series.recordsFolder, host);
  makePrivateFolder(series.path);
}

/** Writes a file beside the branch's rounds, and returns its path. */
export function writeToSeries(run: PersistRun, name: string, content: string): string {
  prepareSeries(run);
  const file = path.join(run.series.path, name);
  writeFileAtomic(file, content);
  return file;
}
