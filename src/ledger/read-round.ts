import fs from "node:fs";
import path from "node:path";
import { findingsFormat, ledgerLineFormat, roundFormat, waiverFormat } from "../formats/records.ts";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { Round } from "../formats/schemas/round.ts";
import { errorCode, errorMessage } from "../support/errors.ts";
import { listFolder, readFileIfExists } from "../support/files.ts";
import { asObject, parseJson } from "../support/json.ts";
import { isProcessAlive } from "../support/process-identity.ts";
import { readJsonLines } from "./json-lines.ts";
import { countFindingsOf, partsCompletedIn } from "./parts.ts";
import type { Damage, RecordedRound } from "./series.ts";

/** Lies in a round folder until its run has ended, and names that process. */
export const UNFINISHED_MARK = ".unfinished";

export type RoundReading =
  | { kind: "recorded"; recorded: RecordedRound; damage: Damage[] }
  | { kind: "damaged"; damage: Damage[] }
  | { kind: "unfinished" | "no-round" };

export function readRound(folder: string): RoundReading {
  try {
    return readRecords(folder);
  } catch (error) {
    if (!errorCode(error)) throw error;
    // A series can share its folder with other people's, as in /tmp.
    const isSomeoneElses = errorCode(error) === "EACCES" && !/^\d+-/.test(path.basename(folder));
    return isSomeoneElses ? { kind: "no-round" } : damaged(folder, "", errorMessage(error));
  }
}

function readRecords(folder: string): RoundReading {
  const has = (name: string) => fs.existsSync(path.join(folder, name));
  // The mark goes only after round.json has come, so looking in this order is right while a run finishes, too.
  const mark = readFileIfExists(path.join(folder, UNFINISHED_MARK))?.toString();
  const text = readFileIfExists(path.join(folder, ROUND_FILES.round))?.toString();
  // A run records each review as it comes in. That counts only if the run has died before the others came.
  if (mark !== undefined && (text === undefined || isProcessAlive(mark))) return { kind: "unfinished" };
  if (!has(ROUND_FILES.findings) && !has(ROUND_FILES.ledger) && recordsNothing(text)) return { kind: "no-round" };
  const round = roundFormat.parse(text);
  if ("problem" in round) return damaged(folder, ROUND_FILES.round, round.problem.message);
  const findings = findingsFormat.parse(readFileIfExists(path.join(folder, ROUND_FILES.findings))?.toString());
  if ("problem" in findings) return damaged(folder, ROUND_FILES.findings, findings.problem.message);
  const mismatch = findMismatch(round.value, findings.value);
  if (mismatch) return damaged(folder, ROUND_FILES.findings, mismatch);
  if (!has(ROUND_FILES.ledger)) return damaged(folder, ROUND_FILES.ledger, "it is missing");

  const name = path.basename(folder);
  const ledger = readJsonLines(path.join(folder, ROUND_FILES.ledger), ledgerLineFormat);
  const waivers = readJsonLines(path.join(folder, ROUND_FILES.waivers), waiverFormat);
  const damage = [ledger.damage, waivers.damage].flatMap((item) => (item ? [{ ...item, round: name }] : []));
  if (damage.some(({ isTorn }) => !isTorn)) return { kind: "damaged", damage };
  // `spar record` writes the findings before it marks their reviewer completed, and can be killed in between.
  const settled = findings.value.filter(({ reviewer }) => round.value.reviewers[reviewer]?.status !== "pending");
  return {
    kind: "recorded",
    damage,
    recorded: { name, folder, round: round.value, findings: settled, ledger: ledger.lines, waivers: waivers.lines },
  };
}

/** The original spar writes a round.json without `finished_at` before its reviewers start. */
function recordsNothing(roundText: string | undefined): boolean {
  const data = roundText === undefined ? {} : parseJson(roundText);
  return data !== undefined && !asObject(data).finished_at;
}

/** A finding that vanished, or that shares its id with another, would never have to be closed. */
function findMismatch(round: Round, findings: readonly Finding[]): string | undefined {
  if (new Set(findings.map(({ id }) => id)).size < findings.length) return "two findings have the same id";
  for (const record of Object.values(round.reviewers)) {
    const { name, status, findings: count } = record;
    const found = findings.filter(({ reviewer }) => reviewer === name).length;
    if (status === "completed" && found !== count) return `it holds ${found} of the ${count} findings of ${name}`;
    if (found < countFindingsOf(partsCompletedIn(record)))
      return `it lacks findings of the parts that ${name} completed`;
  }
  return undefined;
}

function damaged(folder: string, file: string, problem: string): RoundReading {
  return {
    kind: "damaged",
    damage: [{ path: path.join(folder, file), round: path.basename(folder), problem, isTorn: false }],
  };
}

export function isRoundFolder(folder: string): boolean {
  return [ROUND_FILES.round, ROUND_FILES.packet, ROUND_FILES.findings].some((name) =>
    fs.existsSync(path.join(folder, name)),
  );
}

export function holdsRounds(folder: string): boolean {
  return listFolder(folder).some(({ name }) => isRoundFolder(path.join(folder, name)));
}
