import fs from "node:fs";
import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import { listFolder, makePrivateFolder, removeTree, writeFileAtomic } from "../support/files.ts";
import { formatJson } from "../support/json.ts";
import { formatJsonLines } from "./json-lines.ts";
import { UNFINISHED_MARK } from "./read-round.ts";
import type { RecordedRound } from "./series.ts";

/** Until `recordRound`, readers pass over the folder, and the next run removes it if this one dies. */
export function startRoundFolder(folder: string): void {
  // Renamed into place, so that nobody sees the folder without its mark.
  const prepared = path.join(path.dirname(folder), ".spar-starting");
  makePrivateFolder(prepared);
  fs.writeFileSync(path.join(prepared, UNFINISHED_MARK), "");
  fs.renameSync(prepared, folder);
}

/** round.json goes last, so that no crash leaves a completed reviewer without its findings. */
export function recordRound(
  folder: string,
  { round, findings, ledger }: Pick<RecordedRound, "round" | "findings" | "ledger">,
): void {
  writeFileAtomic(path.join(folder, ROUND_FILES.findings), formatJson(findings));
  writeFileAtomic(path.join(folder, ROUND_FILES.ledger), formatJsonLines(ledger));
  writeFileAtomic(path.join(folder, ROUND_FILES.round), formatJson(round));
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
