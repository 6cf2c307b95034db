import fs from "node:fs";
import path from "node:path";
import verdictSchema from "../../../schemas/verdict.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import { SERIES_FILES } from "../../formats/round-files.ts";
import type { Verdict } from "../../formats/schemas/report.ts";
import { holdsRounds } from "../../ledger/read-round.ts";
import { checkRecordPath, findRecordClash } from "../../ledger/record-path.ts";
import { Refusal } from "../../support/errors.ts";
import { PRIVATE_FILE, readFileIfExists, resolveSymlinks, statIfExists } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import type { ReportTarget } from "./target.ts";

const verdictFormat = defineFormat<Verdict>(verdictSchema);

/** A check that left no verdict has not passed. */
export function readVerdict(file: string, host: Host): Verdict {
  const reading = verdictFormat.parse(readFileIfExists(path.resolve(host.cwd, file))?.toString());
  if ("value" in reading) return reading.value;
  return {
    state: "blocked",
    reasons: [`the verdict ${path.basename(file)} cannot be read: ${reading.problem.message}`],
  };
}

/** Writes to the file that the user named, unless that would harm a record. Returns its path. */
export function writeReport(out: string, text: string, host: Host): string {
  const file = path.resolve(host.cwd, out);
  const refuse = (problem: string) =>
    new Refusal(`The report cannot be written to ${file}: ${problem}.`, { hint: "Choose another --out." });
  const real = resolveSymlinks(file);
  const clash = statIfExists(file)?.isDirectory() ? "that is a folder" : findRecordClash(real);
  if (clash) throw refuse(clash);
  if (path.basename(real) === SERIES_FILES.gate && holdsRounds(path.dirname(real)))
    throw refuse("a series keeps its own records under that name");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // Not by rename, which would replace a device or a pipe such as /dev/stdout.
  fs.writeFileSync(file, text, { mode: PRIVATE_FILE });
  return file;
}

/** Where a page goes that is only to be opened: beside the records, which git ignores. */
export async function defaultPagePath({ series }: ReportTarget, host: Host): Promise<string> {
  if (!fs.existsSync(series.path))
    throw new Refusal(`No round is recorded in ${series.path}.`, { hint: "Run: spar run" });
  const file = path.join(series.path, "report.html");
  await checkRecordPath({ ...series, path: file, kind: "file" }, host);
  return file;
}
