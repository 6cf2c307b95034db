import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { currentBranch, openRepository, type Repo } from "../../git/repository.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isRoundFolder, loadRound, locateSeries } from "../../series/locate.ts";
import { locateSharedSeries } from "../../series/locate-shared.ts";
import { Refusal } from "../../support/errors.ts";
import { resolveSymlinks } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { quote } from "../../support/wording.ts";

export interface SubjectRequest {
  /** A round or a series. None means the current branch's series. */
  target?: string;
  repo?: string;
  /** In CI, a series that nobody has pushed is something to report. Elsewhere it is a typing mistake. */
  mayBeMissing?: boolean;
}

export interface Subject {
  repo: Repo;
  series: RecordPath;
  /** Set if one round was named. */
  only?: RecordedRound;
  /** Its rounds can be named without their folder. */
  isBranchSeries: boolean;
}

/** What a report is about. */
export async function locateSubject(request: SubjectRequest, host: Host): Promise<Subject> {
  const { target } = request;
  const repo = await openRepository(host, request.repo);
  const usual = (await currentBranch(repo)) ? await locateSeries(repo, undefined, host) : undefined;
  const only = target === undefined ? undefined : await findRound(repo, target, host);
  const series = await locateSharedSeries(repo, only ? path.dirname(only.folder) : target, host);
  if (target !== undefined && !fs.existsSync(series.path) && !request.mayBeMissing) {
    throw new Refusal(`There is no round or series ${quote(target)}.`, {
      hint: '"spar status" lists the rounds of this branch.',
    });
  }
  return { repo, series, only, isBranchSeries: series.path === usual?.path };
}

/** By its path, by its path in the records folder, or by its name in the series that a bare command would use. */
async function findRound(repo: Repo, target: string, host: Host): Promise<RecordedRound | undefined> {
  const inferred = await locateSharedSeries(repo, undefined, host).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const parents = [host.cwd, recordsFolderOf(repo.root), ...(inferred ? [inferred.path] : [])];
  const folder = parents.map((parent) => resolveSymlinks(path.resolve(parent, target))).find(isRoundFolder);
  return folder === undefined ? undefined : loadRound(folder);
}
