// What a commit of refs/spar/<series> holds. docs/contracts/shared-ref.md describes it.

import sharedRefSchema from "../../../schemas/shared-ref.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import { ROUND_FILES, SERIES_FILES } from "../../formats/round-files.ts";
import type { SharedRef } from "../../formats/schemas/sharing.ts";
import { isOneOf } from "../../support/collections.ts";
import { formatJson } from "../../support/json.ts";
import { MEGABYTE } from "../../support/wording.ts";
import { roundFilesOf, seriesFilesOf } from "../write-round.ts";
import type { Records } from "./records.ts";

export const FORMAT_FILE = "format.json";
export const FILES_OF_SERIES = [SERIES_FILES.extensions, SERIES_FILES.restarts];
export const FILES_OF_ROUND = [ROUND_FILES.round, ROUND_FILES.findings, ROUND_FILES.ledger, ROUND_FILES.waivers];
export const MAX_REF_BYTES = 64 * MEGABYTE;
export const MAX_REF_FILES = 4000;

export const sharedRefFormat = defineFormat<SharedRef>(sharedRefSchema);

const FORMAT: SharedRef = { schema: "spar-shared-ref/v1" };
const TOP_FILES = [FORMAT_FILE, ...FILES_OF_SERIES];
const ROUND_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.+=@ -]{0,59}$/u;

export function isRefFile(file: string): boolean {
  const [first = "", second, ...rest] = file.split("/");
  if (second === undefined) return isOneOf(TOP_FILES, first);
  return rest.length === 0 && isRoundName(first) && isOneOf(FILES_OF_ROUND, second);
}

export function isRoundName(name: string): boolean {
  return ROUND_NAME.test(name) && !isOneOf([...TOP_FILES, SERIES_FILES.gate], name.toLowerCase());
}

/** Contents by path. */
export function refFilesOf(records: Records): Map<string, string> {
  const ofRounds = records.rounds.flatMap((shared) =>
    roundFilesOf(shared).map(([name, text]): [string, string] => [`${shared.name}/${name}`, text]),
  );
  return new Map([[FORMAT_FILE, formatJson(FORMAT)], ...seriesFilesOf(records), ...ofRounds]);
}
