import fs from "node:fs";
import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import { ROUND_FOLDER_NAME, SERIES_FILES } from "../formats/round-files.ts";
import type { Gate } from "../formats/schemas/gate.ts";
import type { GateCase, Judgment } from "../gate/gate-case.ts";
import { describeGate } from "../gate/gate-file.ts";
import { judgeGate } from "../gate/judge.ts";
import { describeGateNotes } from "../gate/notes.ts";
import { policyInForce } from "../gate/policy.ts";
import { openRepository, type Repo } from "../git/repository.ts";
import { readRound } from "../ledger/read-round.ts";
import { readSeries } from "../ledger/read-series.ts";
import { checkRecordPath, findRecordClash, prepareRecordPath, type RecordPath } from "../ledger/record-path.ts";
import { Refusal, UsageError } from "../support/errors.ts";
import { resolveSymlinks, statIfExists, writeFileAtomic } from "../support/files.ts";
import { sha256 } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { asObject, formatJson, parseJson } from "../support/json.ts";
import { timestamp } from "../support/time.ts";
import { withBasePolicy } from "./base-policy.ts";
import { keepBackupIfUntracked } from "./follow/keep-backup.ts";
import { buildGateCase, findGrowth, type GateRecords, listedRecords, seriesRecords } from "./gate-case.ts";
import { findRoundFolder, repositoryOf } from "./locate-round.ts";
import { locateSeries } from "./locate-series.ts";

export interface GateRequest {
  /** Rounds, or one series. None means the current branch's series. */
  targets?: readonly string[];
  expectHead?: string;
  base?: string;
  repo?: string;
  /** Keys that `spar verify` applied, in place of the checkout's. */
  verifiedBy?: Partial<GateCase["policy"]>;
}

export interface GateView {
  repo: Repo;
  /** The series, or that of the first round. */
  series: RecordPath;
  gateCase: GateCase;
  judgment: Judgment;
}

type FoundRecords = Pick<GateView, "repo" | "series"> & { records: GateRecords };

/** What the gate would say. It writes nothing. */
export async function viewGate(request: GateRequest, host: Host): Promise<GateView> {
  return gateViewOf(await findRecords(request, host), request);
}

export async function gateViewOf({ repo, series, records }: FoundRecords, request: GateRequest): Promise<GateView> {
  if (records.kind === "list" && request.base !== undefined) {
    throw new UsageError("--base applies to a series, not to a list of rounds.", {
      hint: "Name the series, or nothing.",
    });
  }
  const { policy } = await loadProject(repo);
  const found = await buildGateCase(repo, records, {
    head: request.expectHead,
    base: request.base,
    policy: { ...policyInForce(records.rounds, policy), ...request.verifiedBy },
    trustsRecordedCaps: true,
  });
  const gateCase = await withBasePolicy(repo, found);
  return { repo, series, gateCase, judgment: judgeGate(gateCase) };
}

export async function gateRecordOf(
  { repo, gateCase, judgment }: Omit<GateView, "series">,
  previousDigest: string | null = null,
): Promise<Gate> {
  const growth = await findGrowth(repo, gateCase.rounds, gateCase.existingCommits);
  return describeGate(gateCase, judgment, { growth, previousDigest, now: timestamp() });
}

/** Writes the gate file, whatever the state. */
export async function writeGate(
  request: GateRequest & { out?: string },
  host: Host,
): Promise<GateView & { gate: Gate & { notes: string[] }; file: string }> {
  const found = await findRecords(request, host);
  const place: RecordPath =
    request.out === undefined
      ? { ...found.series, path: path.join(found.series.path, SERIES_FILES.gate), kind: "file" }
      : { path: resolveSymlinks(path.resolve(host.cwd, request.out)), kind: "file" };
  const previousDigest = digestOfReplaced(place.path);
  const [view] = await Promise.all([gateViewOf(found, request), checkRecordPath(place, host)]);
  const record = await gateRecordOf(view, previousDigest);
  const gate = { ...record, notes: describeGateNotes(record, view.judgment) };
  prepareRecordPath(place, host);
  writeFileAtomic(place.path, formatJson(gate));
  await keepBackupIfUntracked(view.series, host);
  return { ...view, gate, file: place.path };
}

async function findRecords({ targets = [], repo: repoFolder }: GateRequest, host: Host): Promise<FoundRecords> {
  const [first] = targets;
  const named = first === undefined ? undefined : path.resolve(host.cwd, first);
  const repo = await (repoFolder === undefined && named
    ? repositoryNear(named, host)
    : openRepository(host, repoFolder));
  const found = await Promise.all(targets.map((target) => findRoundFolder(target, host, repo)));
  const series = targets.length <= 1 && !found[0] ? await locateSeries(repo, first, host) : undefined;
  // A branch may be called "42-fixes" too.
  if (series && (fs.existsSync(series.path) || !ROUND_FOLDER_NAME.test(path.basename(first ?? ""))))
    return { repo, series, records: seriesRecords(readSeries(series.path)) };
  // A round that is missing is no mistake in the command: it blocks the gate.
  const expectedAt = async (target: string) =>
    target.includes("/")
      ? resolveSymlinks(path.resolve(host.cwd, target))
      : path.join((await locateSeries(repo, undefined, host)).path, target);
  const folders = await Promise.all(targets.map((target, index) => found[index] ?? expectedAt(target)));
  return {
    repo,
    series: await locateSeries(repo, path.dirname(folders[0] ?? ""), host),
    records: listedRecords(folders),
  };
}

/** Records that are named by their path can be judged from outside their repository. */
function repositoryNear(folder: string, host: Host): Promise<Repo> {
  const reading = readRound(folder);
  const recorded = reading.kind === "recorded" ? reading.recorded : readSeries(folder).rounds.at(-1);
  return recorded ? repositoryOf(recorded, host) : openRepository(host);
}

/** The digest of the gate that a new one replaces. It refuses a place where anything else would be destroyed. */
function digestOfReplaced(file: string): string | null {
  const refuse = (problem: string) =>
    new Refusal(`The gate cannot be written to ${file}: ${problem}.`, { hint: "Choose another --out." });
  const clash = findRecordClash(file);
  if (clash) throw refuse(clash);
  const stats = statIfExists(file);
  if (!stats) return null;
  const bytes = stats.isFile() ? fs.readFileSync(file) : Buffer.alloc(0);
  if (asObject(parseJson(bytes.toString())).schema !== "review-gate/v1")
    throw refuse("what is there is no review-gate/v1 file");
  return sha256(bytes);
}
