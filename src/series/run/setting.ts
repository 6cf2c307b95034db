import path from "node:path";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { resolveCommit } from "../../git/commits.ts";
import { openRepository, type Repo } from "../../git/repository.ts";
import { commitSnapshot, snapshotTree } from "../../git/snapshot.ts";
import { checkRecordPath, type RecordPath } from "../../ledger/record-path.ts";
import { SCRATCH_SERIES } from "../../ledger/series-name.ts";
import { Refusal } from "../../support/errors.ts";
import { resolveSymlinks } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { locateSeries } from "../locate.ts";
import type { RunRequest } from "./request.ts";
import type { Wish } from "./target.ts";

/** What a request's names stand for. They are resolved once, so a commit made while a run waits does not move it. */
export interface RunSetting {
  repo: Repo;
  series: RecordPath;
  out?: string;
  wish: Wish;
  policyFrom?: string;
}

export async function resolveSetting(request: RunRequest, host: Host): Promise<RunSetting> {
  const repo = await openRepository(host, request.repo);
  const out = request.out === undefined ? undefined : resolveSymlinks(path.resolve(host.cwd, request.out));
  const [series, wish, policy] = await Promise.all([
    locateRecords(repo, request, out, host),
    resolveWish(repo, request),
    request.policyFrom === undefined ? undefined : resolveCommit(repo, request.policyFrom, "--policy-from"),
  ]);
  return { repo, series, out, wish, policyFrom: policy?.id };
}

async function locateRecords(
  repo: Repo,
  { series, snapshot }: RunRequest,
  out: string | undefined,
  host: Host,
): Promise<RecordPath> {
  const recordsFolder = recordsFolderOf(repo.root);
  const place: RecordPath = out
    ? { path: out, kind: "folder" }
    : snapshot
      ? { path: path.join(recordsFolder, SCRATCH_SERIES), kind: "folder", recordsFolder }
      : await locateSeries(repo, series, host);
  await checkRecordPath(place, host);
  return out ? { ...place, path: path.dirname(out) } : place;
}

async function resolveWish(repo: Repo, { stage, base, head = "HEAD", snapshot }: RunRequest): Promise<Wish> {
  const [headCommit, baseCommit] = await Promise.all([
    resolveCommit(repo, head, "--head"),
    base === undefined ? undefined : resolveCommit(repo, base, "--base"),
  ]);
  if (!snapshot) return { stage, base: baseCommit, head: headCommit };
  const tree = await snapshotTree(repo, snapshot);
  if (tree === headCommit.tree) {
    throw new Refusal(`There is no ${snapshot === "staged" ? "staged" : "uncommitted"} change to review.`, {
      hint: `Leave out --${snapshot} to review the branch's commits.`,
    });
  }
  return { stage: "candidate", base: headCommit, head: await commitSnapshot(repo, tree, headCommit.id) };
}
