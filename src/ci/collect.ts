import path from "node:path";
import { withDigest } from "../config/applied-config.ts";
import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import { completedReviews, requiredReviewers } from "../gate/attendance.ts";
import { openRepository } from "../git/repository.ts";
import { isSkipped, type RecordedRound, type Series, withSamePacket } from "../ledger/series.ts";
import { redactorFor } from "../ledger/sharing/machine-paths.ts";
import type { SharedRound } from "../ledger/sharing/records.ts";
import { addRound } from "../ledger/sharing/write-records.ts";
import { vendorNamed } from "../reviewers/presets.ts";
import { locateSeries } from "../series/locate-series.ts";
import { refreshSummary, updateSeries } from "../series/store.ts";
import type { Host } from "../support/host.ts";
import { findNewReviews, readJobRounds } from "./job-rounds.ts";
import { joinReviews } from "./join-reviews.ts";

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
    const joined = planJoinedRound(jobs, series, request.require);
    return async () => {
      if (!joined) return undefined;
      // The joined round no longer says where the jobs ran, so their paths have to leave its texts now.
      const rounds = jobs.map(({ round }) => round);
      addRound(series.folder, (await redactorFor(rounds, host))(joined), host);
      return refreshSummary(path.join(series.folder, joined.name));
    };
  });
}

function planJoinedRound(
  jobs: readonly RecordedRound[],
  series: Series,
  names: readonly string[],
): SharedRound | undefined {
  const reviews = findNewReviews(jobs, [...series.retired, ...series.rounds]);
  // With no new review, the jobs have handed in what they pulled.
  const model = (reviews[0]?.job ?? series.rounds.at(-1))?.round;
  if (!model || isSkipped(model)) return undefined;
  const samePacketRounds = withSamePacket(series.rounds, model);
  if (
    reviews.length === 0 &&
    (withSamePacket(jobs, model).length === 0 || names.every((name) => isAccountedFor(name, samePacketRounds)))
  )
    return undefined;
  const knownRounds = [...reviews.map(({ job }) => job), ...series.rounds.toReversed()];
  const required = names.map((name) => identify(name, knownRounds));
  const joined = joinReviews(reviews, { model, sequence: series.lastNumber + 1, required, samePacketRounds });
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
  return { name, preset: vendorNamed(name) ?? known?.preset ?? (name === "native" ? name : "command") };
}
