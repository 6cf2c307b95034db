import fs from "node:fs";
import path from "node:path";
import { extensionFormat, restartFormat } from "../../formats/records.ts";
import { SERIES_FILES } from "../../formats/round-files.ts";
import type { Round } from "../../formats/schemas/round.ts";
import { readBlobs } from "../../git/blobs.ts";
import { findCommit } from "../../git/commits.ts";
import type { FolderEntry } from "../../git/many-objects.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { groupBy, sum, unique } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { makePrivateFolder } from "../../support/files.ts";
import { globProblem } from "../../support/glob.ts";
import { asObject, asText, parseJson } from "../../support/json.ts";
import { withTempFolder } from "../../support/temp-folder.ts";
import { formatBytes, quote } from "../../support/wording.ts";
import { readJsonLines } from "../json-lines.ts";
import { readRound } from "../read-round.ts";
import type { Damage } from "../series.ts";
import { withoutPlaces } from "./machine-paths.ts";
import type { Records, SharedRound } from "./records.ts";
import { FORMAT_FILE, isRefFile, MAX_REF_BYTES, MAX_REF_FILES, sharedRefFormat } from "./ref-format.ts";

const MAX_SEQUENCE = 999_999;
const MAX_DEPTH = 32;

/** Its message is a phrase about the ref. Whoever knows the ref's name and remote says what to do. */
export class MalformedRef extends Error {}

/** Anyone who may push can have written the commit, so all of it is checked before any of it is used. */
export async function readRefRecords(repo: Repo, tip: string): Promise<Records> {
  if ((await findCommit(repo, tip))?.id !== tip) throw new MalformedRef("it does not point to a commit");
  const entries = await listTree(repo, tip);
  checkRefSize(entries.length, sum(entries.map(({ size }) => size)));
  const ids = entries.filter(({ kind }) => kind === "file").map(({ id }) => id);
  const blobs = await readBlobs(repo, ids);
  return withTempFolder(async (folder) => unpackRef(entries, blobs, folder));
}

export function checkRefSize(files: number, bytes = 0): void {
  if (files > MAX_REF_FILES || bytes > MAX_REF_BYTES)
    throw new MalformedRef(`it holds more than ${MAX_REF_FILES} files or ${formatBytes(MAX_REF_BYTES)}`);
}

/** `blobs` has the content of each entry that is a plain file, in order. They are written to `folder`. */
export function unpackRef(entries: readonly FolderEntry[], blobs: readonly Buffer[], folder: string): Records {
  const files = entries.filter(({ kind }) => kind === "file");
  checkFormat(blobs[files.findIndex((file) => file.path === FORMAT_FILE)]?.toString());
  checkNames(entries);
  // Unpacked, the records pass through the very readers that local ones do.
  files.forEach((file, index) => {
    makePrivateFolder(path.dirname(path.join(folder, file.path)));
    fs.writeFileSync(path.join(folder, file.path), blobs[index] ?? "");
  });
  return readUnpacked(folder, roundNamesOf(files));
}

/** Comes first, because a later format may well hold files that this one does not know. */
function checkFormat(text: string | undefined): void {
  if (text === undefined) throw new MalformedRef(`it has no ${FORMAT_FILE}`);
  const checked = sharedRefFormat.parse(text);
  if ("value" in checked) return;
  const schema = asText(asObject(parseJson(text)).schema);
  if (/^spar-shared-ref\/v\d+$/.test(schema))
    throw new Refusal(`The records were pushed by a later spar, as ${schema}.`, { hint: "Upgrade spar." });
  throw new MalformedRef(`${FORMAT_FILE}: ${checked.problem.message}`);
}

function checkNames(entries: readonly FolderEntry[]): void {
  const stray = entries.find((entry) => entry.kind !== "file" || !isRefFile(entry.path));
  if (stray) throw new MalformedRef(`${quote(stray.path)} is not a record file`);
  const names = [...entries.map((entry) => entry.path), ...roundNamesOf(entries)];
  const clash = [...groupBy(names, (name) => name.toLowerCase()).values()].find((same) => same.length > 1);
  if (clash) throw new MalformedRef(`${quote(clash[0])} is there twice, if case is ignored`);
}

function roundNamesOf(entries: readonly FolderEntry[]): string[] {
  return unique(entries.map((entry) => path.dirname(entry.path))).filter((name) => name !== ".");
}

function readUnpacked(folder: string, roundNames: readonly string[]): Records {
  const refuseDamage = (damage: Damage | undefined) => {
    const problem = damage?.isTorn ? "its last line is incomplete" : damage?.problem;
    if (damage) throw new MalformedRef(`${path.relative(folder, damage.path)}: ${problem}`);
  };
  const rounds = roundNames.map((name): SharedRound => {
    const reading = readRound(path.join(folder, name));
    if ("damage" in reading) refuseDamage(reading.damage[0]);
    if (reading.kind !== "recorded") throw new MalformedRef(`${name} is not a recorded round`);
    const { round, findings, ledger, waivers } = reading.recorded;
    const problem = roundProblem(round);
    if (problem) throw new MalformedRef(`${name}: ${problem}`);
    return { name, round: withoutPlaces(round), findings, ledger, waivers };
  });
  const extensions = readJsonLines(path.join(folder, SERIES_FILES.extensions), extensionFormat);
  const restarts = readJsonLines(path.join(folder, SERIES_FILES.restarts), restartFormat);
  refuseDamage(extensions.damage ?? restarts.damage);
  const records = { rounds, extensions: extensions.lines, restarts: restarts.lines };
  if (isDeeperThan(MAX_DEPTH, records)) throw new MalformedRef("a record is nested too deeply");
  return records;
}

/** What the schema lets through, and would upset the series that took the round in. */
function roundProblem({ dry_run, scratch, sequence, started_at, reviewers, config }: Round): string | undefined {
  if (dry_run || scratch) return "dry and scratch runs are not shared";
  if (sequence > MAX_SEQUENCE) return `its sequence is above ${MAX_SEQUENCE}`;
  if (Number.isNaN(Date.parse(started_at))) return "its started_at is not a time";
  if (Object.entries(reviewers).some(([key, { name }]) => key !== name)) return "a reviewer is under another's name";
  const glob = config.check_paths.find(globProblem);
  return glob === undefined ? undefined : `the check path ${quote(glob)} ${globProblem(glob)}`;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item));
}
