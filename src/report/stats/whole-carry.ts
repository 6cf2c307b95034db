import path from "node:path";
import { SERIES_FILES } from "../../formats/round-files.ts";
import { readFileIfExists } from "../../support/files.ts";
import { asObject, asText, parseJson } from "../../support/json.ts";

/** The reviewed head whose review the series' last gate carried whole. That leaves no round, so only the gate file shows it. */
export function readWholeCarry(seriesFolder: string): string | undefined {
  const text = readFileIfExists(path.join(seriesFolder, SERIES_FILES.gate))?.toString() ?? "";
  const { carried_from, last_reviewed_head, expect_head } = asObject(parseJson(text));
  // After a partial round, `carried_from` names a head before the last reviewed one.
  return carried_from === last_reviewed_head && carried_from !== expect_head ? asText(carried_from) : undefined;
}
