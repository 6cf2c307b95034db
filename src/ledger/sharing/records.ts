import path from "node:path";
import { extensionFormat } from "../../formats/records.ts";
import { SERIES_FILES } from "../../formats/round-files.ts";
import type { Extension, Restart } from "../../formats/schemas/ledger.ts";
import { readJsonLines } from "../json-lines.ts";
import { compareRounds } from "../read-series.ts";
import type { RecordedRound, Series } from "../series.ts";

export type SharedRound = Omit<RecordedRound, "folder" | "rechecks">;

/** The part of a series that travels. It includes what restarts left behind, and no dry or scratch run. */
export interface Records {
  rounds: SharedRound[];
  extensions: Extension[];
  restarts: Restart[];
}

export const NO_RECORDS: Records = { rounds: [], extensions: [], restarts: [] };

export function recordsOf({ folder, rounds, retired, restarts }: Series): Records {
  return {
    rounds: [...retired, ...rounds]
      .filter(({ round }) => !round.dry_run && !round.scratch)
      .sort(compareRounds)
      .map(({ folder: _folder, rechecks: _rechecks, ...shared }) => shared),
    extensions: readJsonLines(path.join(folder, SERIES_FILES.extensions), extensionFormat).lines,
    restarts,
  };
}
