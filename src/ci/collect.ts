import path from "node:path";
import { withDigest } from "../config/applied-config.ts";
import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import { completedReviews, requiredReviewers } from "../gate/attendance.ts";
import { openRepository } from "../git/repository.ts";
import { readSeries, refuseDamage } from "../ledger/read-series.ts";
import { checkRecordPath, prepareRecordsFolder } from "../ledger/record-path.ts";
import { packetKey, type RecordedRound, type Series } from "../ledger/series.ts";
import { mendSeries, withSeriesLock } from "../ledger/series-lock.ts";
import { joinReviews } from "../ledger/sharing/join-reviews.ts";
import { redactorFor } from "../ledger/sharing/machine-paths.ts";
import type { SharedRound } from "../ledger/sharing/records.ts";
import { addRound } from "../ledger/sharing/store.ts";
import { VENDORS } from "../reviewers/presets.ts";
import { locateSharedSeries } from "../series/locate-shared.ts";
import { refreshSummary } from "../series/update-round.ts";
import type { Host } from "../support/host.ts";
import { findNewReviews, readJobRounds } from "./job-rounds.ts";

export interface CollectRequest {
  folders: readonly string[];
  require: readonly string[];
  series?: string;
  repo?: string;
}

/** Records the rounds of several jobs as one. Undefined if that would add nothing to the series. */
export async function collectRounds(request: CollectRequest, host: Host): Promise<RecordedRound | undefined> {
  const repo = await openRepository(host, request.repo);
  const place = await locateSharedSeries(repo, request.series, host);
  await checkRecordPath(place, host);
  const jobs = readJobRounds(request.folders, host);
  // Planning comes before the lock, so that a refusal has not even made the series' folder.
  if (!planRound(jobs, readSeries(place.path), request.require)) return undefined;
  if (place.recordsFolder) prepareRecordsFolder(place.recordsFolder, host);
  return withSeriesLock(place.path, host, (series) => {
    const joined = planRound(jobs, series, request.require);
    if (!joined) return undefined;
    // The joined round no longer says where the jobs ran, so their paths have to leave its texts now.
    const rounds = jobs.map(({ round }) => round);
    mendSeries(series, host);
    addRound(series.folder, redactorFor(rounds, host)(joined), host);
    return refreshSummary(path.join(series.folder, joined.name));
  });
}

function planRound(jobs: readonly RecordedRound[], series: Series, names: readonly string[]): SharedRound | undefined {
  refuseDamage(series.damage.filter(({ isTorn }) => !isTorn));
  const reviews = findNewReviews(jobs, [...series.retired, ...series.rounds]);
  // With no new review, the jobs have handed in what they pulled.
  const model = (reviews[0]?.job ?? series.rounds.at(-1))?.round;
  if (!model) return undefined;
  const isTwin = ({ round }: RecordedRound) => packetKey(round) === packetKey(model);
  const twins = series.rounds.filter(isTwin);
  if (reviews.length === 0 && (!jobs.some(isTwin) || names.every((name) => isAccountedFor(name, twins))))
    return undefined;
  const witnesses = [...reviews.map(({ job }) => job), ...series.rounds.toReversed()];
  const required = names.map((name) => identify(name, witnesses));
  const joined = joinReviews(reviews, { model, sequence: series.lastNumber + 1, required, twins });
  return { ...joined, round: { ...joined.round, config: withDigest(joined.round.config) } };
}

/** Otherwise a round has to say that the reviewer is required, or the gate would not miss a job that never reported. */
function isAccountedFor(name: string, twins: readonly RecordedRound[]): boolean {
  const known = [...completedReviews(twins), ...twins.flatMap(({ round }) => requiredReviewers(round))];
  return known.some((reviewer) => reviewer.name === name);
}

/** The gate knows a reviewer by name and preset, and a job that never reported has not told its preset. */
function identify(name: string, witnesses: readonly RecordedRound[]): ReviewerIdentity {
  const known = [
    ...witnesses.flatMap(({ round }) => Object.values(round.reviewers)),
    ...witnesses.flatMap(({ round }) => round.config.configured_required ?? []),
  ].find((reviewer) => reviewer.name === name);
  return { name, preset: known?.preset ?? (VENDORS.has(name) || name === "native" ? name : "command") };
}
