import path from "node:path";
import { withDigest } from "../config/applied-config.ts";
import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import { completedReviews, requiredReviewers } from "../gate/attendance.ts";
import { openRepository } from "../git/repository.ts";
import { isSkipped, type RecordedRound, type Series, withSamePacket } from "../ledger/series.ts";
import { redactorFor } from "../ledger/sharing/machine-paths.ts";
import type { SharedRound } from "../ledger/sharing/records.ts";
import { addRound } from "../ledger/sharing/write-records.ts";
import { PRESETS, vendorNamed } from "../reviewers/presets.ts";
import { locateSeries } from "../series/locate-series.ts";
import { refreshSummary, updateSeries } from "../series/store.ts";
import type { Host } from "../support/host.ts";
import { findNewReviews, readJobRounds } from "./job-rounds.ts";
import { type JobReview, joinReviews } from "./join-reviews.ts";

export interface CollectRequest {
  folders: readonly string[];
  require: readonly string[];
  series?: string;
  repo?: string;
}

/** Records the rounds of several jobs as one. Undefined if that would add nothing to the series. */
export async function collectRounds(request: CollectRequest, host: Host): Promise<RecordedRound | undefined> {
  const repo = await openRepository(host, request.repo);
  const place = await locateSeries(repo, request.series, host, {});

  const jobs = readJobRounds(request.folders, host);
  return updateSeries(place, host, (series) => {
    const joined = planJoinedRounds(jobs, series, request.require);
    return async () => {
      if (joined.length === 0) return undefined;
      // A joined round no longer says where the jobs ran, so their paths have to leave its texts now.
      const rounds = jobs.map(({ round }) => round);
      const redact = await redactorFor(rounds, host);
      for (const each of joined) addRound(series.folder, redact(each), host);
      return joined.map(({ folder }) => refreshSummary(folder)).at(-1);
    };
  });
}

function planJoinedRounds(jobs: readonly RecordedRound[], series: Series, names: readonly string[]): RecordedRound[] {
  const [first = [], ...later] = findNewReviews(jobs, [...series.retired, ...series.rounds]);
  const planned: RecordedRound[] = [];
  for (const reviews of [first, ...later]) {
    const soFar = { ...series, rounds: [...series.rounds, ...planned], lastNumber: series.lastNumber + planned.length };
    const joined = planJoinedRound(reviews, jobs, soFar, names);
    if (joined) planned.push({ ...joined, folder: path.join(series.folder, joined.name) });
  }
  return planned;
}

function planJoinedRound(
  reviews: readonly JobReview[],
  jobs: readonly RecordedRound[],
  series: Series,
  names: readonly string[],
): SharedRound | undefined {
  // With no new review, the jobs have skipped the change, or handed in what they pulled.
  const model = (reviews[0]?.job ?? jobs.find(({ round }) => isSkipped(round)) ?? series.rounds.at(-1))?.round;
  if (!model) return undefined;
  const samePacketRounds = withSamePacket(series.rounds, model);
  const sequence = series.lastNumber + 1;
  if (isSkipped(model))
    return samePacketRounds.length > 0
      ? undefined
      : joinReviews([], { model, sequence, required: [], samePacketRounds });
  if (
    reviews.length === 0 &&
    (withSamePacket(jobs, model).length === 0 || names.every((name) => isAccountedFor(name, samePacketRounds)))
  )
    return undefined;
  const knownRounds = [...reviews.map(({ job }) => job), ...series.rounds.toReversed()];
  const required = names.map((name) => identify(name, knownRounds));
  const joined = joinReviews(reviews, { model, sequence, required, samePacketRounds });
  return { ...joined, round: { ...joined.round, config: withDigest(joined.round.config) } };
}

/** Otherwise a round has to say that the reviewer is required, or the gate would not miss a job that never reported. */
function isAccountedFor(name: string, samePacketRounds: readonly RecordedRound[]): boolean {
  const known = [
    ...completedReviews(samePacketRounds),
    ...samePacketRounds.flatMap(({ round }) => requiredReviewers(round)),
  ];
  return known.some((reviewer) => reviewer.name === name && (vendorNamed(name) ?? reviewer.preset) === reviewer.preset);
}

/** The gate knows a reviewer by name and preset, and a job that never reported has not told its preset. */
function identify(name: string, knownRounds: readonly RecordedRound[]): ReviewerIdentity {
  const known = [
    ...knownRounds.flatMap(({ round }) => Object.values(round.reviewers)),
    ...knownRounds.flatMap(({ round }) => round.config.configured_required ?? []),
  ].find((reviewer) => reviewer.name === name);
  return { name, preset: vendorNamed(name) ?? known?.preset ?? (PRESETS.has(name) ? name : "command") };
}
