import fs from "node:fs";
import path from "node:path";
import type { PersistReport } from "../../formats/schemas/persist.ts";
import { openRepository, type Repo, withSignal } from "../../git/repository.ts";
import { checkRecordPath, prepareRecordPath, type RecordPath } from "../../ledger/record-path.ts";
import { relocate } from "../../proof/relocate.ts";
import { locateSeries } from "../../series/locate-series.ts";
import { resolveSymlinks, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { formatJson } from "../../support/json.ts";
import { readRegularFile } from "../shared/files.ts";
import {
  discardIsolation,
  hasWorktree,
  hostIn,
  type IsolatedRun,
  isolate,
  releaseIsolation,
} from "../shared/isolation.ts";
import { findResumable, listIsolatedRuns, readIsolatedState } from "./isolated-runs.ts";
import { persist } from "./persist.ts";
import { REPORT_FILE } from "./report.ts";
import type { PersistRequest } from "./request.ts";
import type { PersistListener } from "./run.ts";

/** Runs `persist` in the user's checkout, or in the worktree of a new or resumed isolated run. */
export async function persistAnywhere(
  request: PersistRequest,
  host: Host,
  listener: PersistListener,
): Promise<PersistReport> {
  const repo = await openRepository(host);
  const isolation = await (request.resume ? findResumable(repo, request) : isolateIfAsked(repo, request, host));
  if (!isolation) return persist(request, host, listener);
  listener.announce(`Working on the branch ${isolation.branch}, in ${isolation.folder}`);
  try {
    const report = await persist(moveRequest(request, isolation, repo, host), hostIn(isolation, repo, host), listener);
    return await handOver(report, isolation, withSignal(repo, undefined), host);
  } catch (error) {
    if (!request.resume && !(await readIsolatedState(repo, isolation))) await discardIsolation(repo, isolation);
    throw error;
  }
}

async function isolateIfAsked(repo: Repo, request: PersistRequest, host: Host): Promise<IsolatedRun | undefined> {
  if (!request.isolate) return undefined;
  // Starting again is how the user changes criteria that they did not accept.
  for (const run of await listIsolatedRuns(repo))
    if (run.state.ending === "criteria") await discardIsolation(repo, run);
  return isolate(repo, { loop: "persist", topic: request.goal ?? path.parse(request.criteria ?? "").name }, host);
}

/** The criteria are those that the user sees. If the worktree has the same file, that one is named, and so frozen. */
function moveRequest(request: PersistRequest, { folder }: IsolatedRun, { root }: Repo, { cwd }: Host): PersistRequest {
  const move = (text: string) => relocate(text, { root, checkout: folder });
  const file = request.criteria && resolveSymlinks(path.resolve(cwd, request.criteria));
  const isSame = file && readRegularFile(move(file))?.equals(readRegularFile(file) ?? Buffer.alloc(0));
  return { ...request, criteria: isSame ? move(file) : file, verify: request.verify && move(request.verify) };
}

/** The report as the user reads it from their own checkout. A run that is done leaves its records there. */
async function handOver(report: PersistReport, isolation: IsolatedRun, repo: Repo, host: Host): Promise<PersistReport> {
  const { branch, folder } = isolation;
  if (report.ending !== "done" || !report.gate) {
    const flags: Record<string, string[]> = { persist: ["--branch", branch], status: ["--repo", folder] };
    const next = report.next.map(({ argv, why }) => ({ argv: [...argv, ...(flags[argv[1] ?? ""] ?? [])], why }));
    return { ...report, next, isolation: { branch, worktree: folder } };
  }
  const series = await copySeries(isolation, repo, { ...host, signal: new AbortController().signal });
  await releaseIsolation(repo, isolation);
  const final = {
    ...report,
    gate: { ...report.gate, file: path.join(series.path, path.basename(report.gate.file)) },
    isolation: { branch, worktree: hasWorktree(isolation) ? folder : undefined },
  };
  writeFileAtomic(path.join(series.path, REPORT_FILE), formatJson(final));
  return final;
}

/** The backup in the git directory would bring the rounds too, but not their prompts, the gate file or the report. */
async function copySeries({ branch, folder }: IsolatedRun, repo: Repo, host: Host): Promise<RecordPath> {
  const quiet = { ...host, notify() {} };
  const source = await locateSeries(await openRepository(host, folder), `refs/heads/${branch}`, quiet);
  const target = await locateSeries(repo, `refs/heads/${branch}`, quiet);
  await checkRecordPath(target, host);
  prepareRecordPath(target, host);
  fs.cpSync(source.path, target.path, { recursive: true });
  return target;
}
