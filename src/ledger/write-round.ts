import fs from "node:fs";
import path from "node:path";
import { ROUND_FILES, SERIES_FILES } from "../formats/round-files.ts";
import type { Waiver } from "../formats/schemas/ledger.ts";
import { listFolder, makePrivateFolder, removeTree, writeFileAtomic } from "../support/files.ts";
import { formatJson } from "../support/json.ts";
import { identifyProcess } from "../support/process-identity.ts";
import { formatJsonLines } from "./json-lines.ts";
import { UNFINISHED_MARK } from "./read-round.ts";
import type { RecordedRound, Series } from "./series.ts";

/** Marks a new round's folder with this process. Readers pass over it until `finishRound`, or until the process is gone. */
export function startRoundFolder(folder: string): void {
  // Renamed into place, so that nobody sees the folder without its mark.
  const prepared = path.join(path.dirname(folder), ".spar-starting");
  makePrivateFolder(prepared);
  fs.writeFileSync(path.join(prepared, UNFINISHED_MARK), identifyProcess());
  fs.renameSync(prepared, folder);
}

export function recordRound(folder: string, records: RoundRecords): void {
  for (const [name, text] of roundFilesOf(records)) writeFileAtomic(path.join(folder, name), text);
}

export function finishRound(folder: string): void {
  fs.rmSync(path.join(folder, UNFINISHED_MARK), { force: true });
}

/** Leaves a round that has recorded some review as a crash would, and removes one that has not. It needs no disk space. */
export function abandonRound(folder: string): void {
  if (fs.existsSync(path.join(folder, ROUND_FILES.round))) fs.truncateSync(path.join(folder, UNFINISHED_MARK));
  else removeUnfinishedRound(folder);
}

/** Removes what a run has left without recording a round. The mark goes last: without it, what is left after one more crash would look like a damaged round. */
export function removeUnfinishedRound(folder: string): void {
  if (!fs.existsSync(path.join(folder, UNFINISHED_MARK))) return;
  for (const { name } of listFolder(folder)) {
    if (name !== UNFINISHED_MARK) removeTree(path.join(folder, name));
  }
  removeTree(folder);
}

type RoundRecords = Pick<RecordedRound, "round" | "findings" | "ledger"> & { waivers?: Waiver[] };

/** A round's files in the order to write them: round.json last, so that no completed reviewer lacks its findings. */
export function roundFilesOf({ round, findings, ledger, waivers = [] }: RoundRecords): [name: string, text: string][] {
  return [
    [ROUND_FILES.findings, formatJson(findings)],
    [ROUND_FILES.ledger, formatJsonLines(ledger)],
    ...linesFile(ROUND_FILES.waivers, waivers),
    [ROUND_FILES.round, formatJson(round)],
  ];
}

export function seriesFilesOf({
  extensions,
  restarts,
}: Pick<Series, "extensions" | "restarts">): [name: string, text: string][] {
  return [...linesFile(SERIES_FILES.extensions, extensions), ...linesFile(SERIES_FILES.restarts, restarts)];
}

function linesFile(name: string, lines: readonly object[]): [string, string][] {
  return lines.length > 0 ? [[name, formatJsonLines(lines)]] : [];
}
