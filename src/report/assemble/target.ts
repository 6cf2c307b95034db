import fs from "node:fs";
import path from "node:path";
import { currentBranch, openRepository, type Repo } from "../../git/repository.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { loadRound } from "../../series/load-round.ts";
import { findRoundFolder } from "../../series/locate-round.ts";
import { locateSeries } from "../../series/locate-series.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { quote } from "../../support/wording.ts";

export interface ReportTargetRequest {
  /** A round or a series. None means the current branch's series. */
  target?: string;
  repo?: string;
  /** In CI, a series that nobody has pushed is something to report. Elsewhere it is a typing mistake. */
  mayBeMissing?: boolean;
}

export interface ReportTarget {
  repo: Repo;
  series: RecordPath;
  /** Set if one round was named. */
  only?: RecordedRound;
  /** Its rounds can be named without their folder. */
  isBranchSeries: boolean;
}

/** What a report is about. */
export async function locateReportTarget(request: ReportTargetRequest, host: Host): Promise<ReportTarget> {
  const { target } = request;
  const repo = await openRepository(host, request.repo);
  const usual = (await currentBranch(repo)) ? await locateSeries(repo, undefined, host) : undefined;
  const round = target === undefined ? undefined : await findRoundFolder(target, host, repo);
  const only = round === undefined ? undefined : loadRound(round);
  const series = await locateSeries(repo, only ? path.dirname(only.folder) : target, host, {});
  if (target !== undefined && !fs.existsSync(series.path) && !request.mayBeMissing) {
    throw new Refusal(`There is no round or series ${quote(target)}.`, {
      hint: '"spar status" lists the rounds of this branch.',
    });
  }
  return { repo, series, only, isBranchSeries: series.path === usual?.path };
}
