import path from "node:path";
import { loadProject } from "../../config/load-project.ts";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { resolveCommit } from "../../git/commits.ts";
import { listRemotes } from "../../git/remote.ts";
import { openRepository, type Repo } from "../../git/repository.ts";
import { commitSnapshot } from "../../git/snapshot.ts";
import { screenSnapshot } from "../../git/withheld/screen.ts";
import { describeWithheld } from "../../git/withheld/wording.ts";
import { recordPathOf } from "../../ledger/record-path.ts";
import { SCRATCH_SERIES } from "../../ledger/series-name.ts";
import { Refusal } from "../../support/errors.ts";
import { resolveSymlinks } from "../../support/files.ts";
import { matchGlobs } from "../../support/glob.ts";
import type { Host } from "../../support/host.ts";
import { followWork } from "../follow/follow-work.ts";
import { inCurrentFolder } from "../follow/former-folders.ts";
import { locateSeries } from "../locate-series.ts";
import type { SeriesPlace } from "../store.ts";
import { readStatedPurpose } from "./purpose.ts";
import type { RunRequest } from "./request.ts";
import type { RequestedTarget } from "./target.ts";

/** What a request's names stand for. They are resolved once, so a commit made while a run waits does not move it. */
export interface ResolvedRequest {
  repo: Repo;
  remotes: string[];
  series: SeriesPlace;
  requested: RequestedTarget;
  policyFrom?: string;
  purpose?: string;
}

export async function resolveRequest(request: RunRequest, host: Host): Promise<ResolvedRequest> {
  const repo = await openRepository(host, request.repo);

  const [remotes, series, requested, policy] = await Promise.all([
    listRemotes(repo),
    locateRecords(repo, request, host),
    resolveTarget(repo, request, host),
    request.policyFrom === undefined ? undefined : resolveCommit(repo, request.policyFrom, "--policy-from"),
  ]);
  return { repo, remotes, series, requested, policyFrom: policy?.id, purpose: readStatedPurpose(request, host) };
}

async function locateRecords(repo: Repo, { series, snapshot, out }: RunRequest, host: Host): Promise<SeriesPlace> {
  if (out === undefined)
    return locateSeries(repo, snapshot ? path.join(recordsFolderOf(repo.root), SCRATCH_SERIES) : series, host);
  const folder = resolveSymlinks(path.resolve(host.cwd, out));
  const place = recordPathOf(repo, inCurrentFolder(repo, path.dirname(folder)));
  await followWork(repo, place, host);
  return { ...place, out: path.join(place.path, path.basename(folder)) };
}

async function resolveTarget(
  repo: Repo,
  { stage, base, head = "HEAD", snapshot }: RunRequest,
  host: Host,
): Promise<RequestedTarget> {
  const [headCommit, baseCommit] = await Promise.all([
    resolveCommit(repo, head, "--head"),
    base === undefined ? undefined : resolveCommit(repo, base, "--base"),
  ]);
  if (!snapshot) return { stage, base: baseCommit, head: headCommit };
  const { exclude } = (await loadProject(repo)).policy;
  const { tree, withheld } = await screenSnapshot(repo, snapshot, matchGlobs(exclude));
  for (const sentence of describeWithheld(withheld)) host.notify(sentence);
  if (tree === headCommit.tree) {
    throw new Refusal(`There is no ${snapshot === "staged" ? "staged" : "uncommitted"} change to review.`, {
      hint: `Leave out --${snapshot} to review the branch's commits.`,
    });
  }
  return { stage: "candidate", base: headCommit, head: await commitSnapshot(repo, tree, headCommit.id) };
}
