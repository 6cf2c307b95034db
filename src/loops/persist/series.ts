import path from "node:path";
import type { OpenFinding, PersistState } from "../../formats/schemas/persist.ts";
import { capUse } from "../../gate/caps.ts";
import { findChain } from "../../gate/chain.ts";
import { wasComplete } from "../../gate/free-round.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { prepareRecordsFolder, type RecordPath } from "../../ledger/record-path.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { asJudged } from "../../series/as-judged.ts";
import type { GateRequest } from "../../series/gate.ts";
import { makePrivateFolder, writeFileAtomic } from "../../support/files.ts";
import { isDefect, openFindings } from "./findings.ts";
import type { PersistRun } from "./run.ts";
import { openVoteDefects } from "./vote-defects.ts";

type RunInSeries = Pick<PersistRun, "series" | "policy"> & { state: Pick<PersistState, "after_round"> };

/** A run that follows a complete gate has the whole cap to itself. */
export function countRoundsLeft(run: RunInSeries): number {
  const series = readSeries(run.series.path);
  const { allowed, counted } = capUse(series, "code", run.policy.caps);
  const isAfresh = isBeforeFirstRound(run) && wasComplete(series, findChain(series.rounds), run.policy);
  return isAfresh ? allowed : Math.max(0, allowed - counted);
}

export function isBeforeFirstRound({ series, state }: RunInSeries): boolean {
  return state.after_round === lastRoundNumber(series);
}

export function lastRoundNumber(series: RecordPath): number {
  return readSeries(series.path).rounds.at(-1)?.round.sequence ?? 0;
}

/** The rounds of the run's series, with findings open just as they are for the gate. */
export function readJudgedRounds({ repo, series }: PersistRun): Promise<RecordedRound[]> {
  return asJudged(repo, readSeries(series.path).rounds);
}

/** Those of the series, and those that only the run's votes have reported. */
export async function listOpenDefects(run: PersistRun): Promise<OpenFinding[]> {
  return [...openFindings(await readJudgedRounds(run)).filter(isDefect), ...openVoteDefects(run)];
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
