import fs from "node:fs";
import path from "node:path";
import { ROUND_FILES, SERIES_FILES } from "../formats/round-files.ts";
import type { Waiver } from "../formats/schemas/ledger.ts";
import { listFolder, makePrivateFolder, removeTree, writeFileAtomic } from "../support/files.ts";
import { formatJson } from "../support/json.ts";
import { formatJsonLines } from "./json-lines.ts";
import { UNFINISHED_MARK } from "./read-round.ts";
import type { RecordedRound, Series } from "./series.ts";

/** Until `recordRound`, readers pass over the folder, and the next run removes it if this one dies. */
export function startRoundFolder(folder: string): void {
  // Renamed into place, so that nobody sees the folder without its mark.
  const prepared = path.join(path.dirname(folder), ".spar-starting");
  makePrivateFolder(prepared);
  fs.writeFileSync(path.join(prepared, UNFINISHED_MARK), "");
  fs.renameSync(prepared, folder);
}

export function recordRound(folder: string, records: RoundRecords): void {
  for (const [name, text] of roundFilesOf(records)) writeFileAtomic(path.join(folder, name), text);
  fs.rmSync(path.join(folder, UNFINISHED_MARK), { force: true });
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
    ...unlessEmpty(ROUND_FILES.waivers, waivers),
    [ROUND_FILES.round, formatJson(round)],
  ];
}

export function seriesFilesOf({
  extensions,
  restarts,
}: Pick<Series, "extensions" | "restarts">): [name: string, text: string][] {
  return [...unlessEmpty(SERIES_FILES.extensions, extensions), ...unlessEmpty(SERIES_FILES.restarts, restarts)];
}

function unlessEmpty(name: string, lines: readonly object[]): [string, string][] {
  return lines.length > 0 ? [[name, formatJsonLines(lines)]] : [];
}
