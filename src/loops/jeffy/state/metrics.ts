import path from "node:path";
import metricsSchema from "../../../../schemas/jeffy-metrics.schema.json" with { type: "json" };
import { defineFormat } from "../../../formats/format.ts";
import type { MetricsLine } from "../../../formats/schemas/jeffy.ts";
import { formatJsonLines, readJsonLines } from "../../../ledger/json-lines.ts";
import { compareText } from "../../../support/collections.ts";
import { listFolder } from "../../../support/files.ts";
import { editStateText } from "./files.ts";
import { METRICS } from "./paths.ts";

const metricsFormat = defineFormat<MetricsLine>(metricsSchema);

/** One file per run, relative to the project. Run ids start with the time, so the oldest comes first. */
export function listMetricsFiles(root: string): string[] {
  return listFolder(path.join(root, METRICS))
    .filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))
    .map(({ name }) => `${METRICS}/${name}`)
    .sort(compareText);
}

/** The lines of every run. What cannot be read proves nothing, so it is left out. */
export function readMetrics(root: string): MetricsLine[] {
  return listMetricsFiles(root).flatMap((file) => readJsonLines(path.join(root, file), metricsFormat).lines);
}

export function appendMetrics(root: string, line: MetricsLine): void {
  editStateText(root, `${METRICS}/${line.run_id}.jsonl`, (text) => text + formatJsonLines([line]));
}
