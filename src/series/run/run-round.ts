import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { OnReviewEvent } from "../../engine/events.ts";
import { conductReview, type ReviewOutcome } from "../../engine/review-commits.ts";
import { writeDryRun } from "../../engine/run-reviewers.ts";
import { ROUND_FILES } from "../../formats/round-files.ts";
import { hasUncommittedChanges } from "../../git/repository.ts";
import { automaticDeferrals } from "../../ledger/classify.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { prepareRecordsFolder } from "../../ledger/record-path.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { mendSeries, removeUnfinishedRound, withSeriesLock } from "../../ledger/series-lock.ts";
import { recordRound, startRoundFolder } from "../../ledger/write-round.ts";
import { writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { formatJson } from "../../support/json.ts";
import { timestamp } from "../../support/time.ts";
import { removeNativeWorkspaces } from "../kept-workspaces.ts";
import { refreshSummary } from "../update-round.ts";
import { noticesFor } from "./notices.ts";
import { planRound, type RoundPlan } from "./plan-round.ts";
import type { RunRequest } from "./request.ts";
import type { Pending } from "./roster.ts";
import { describeRound } from "./round-record.ts";
import { resolveSetting } from "./setting.ts";

export interface RunResult {
  /** The new round, or the latest round of the packet if no reviewer was left to start. */
  recorded: RecordedRound;
  isNew: boolean;
  /** The earlier rounds of the same packet. */
  twins: RecordedRound[];
  /** Native reviewers that still owe an answer, in this round or one of those. */
  pending: Pending[];
}

/** The engine within a series: defaults, lock, caps, chain and records. */
export async function runRound(request: RunRequest, host: Host, onEvent?: OnReviewEvent): Promise<RunResult> {
  const setting = await resolveSetting(request, host);
  // Planning comes before the lock, so that a refusal has not even made the series' folder.
  const seen = readSeries(setting.series.path);
  const reviewsCheckout = !request.snapshot && (request.head ?? "HEAD") === "HEAD";
  const [firstPlan, isTreeDirty] = await Promise.all([
    planRound(request, setting, seen, host),
    reviewsCheckout && hasUncommittedChanges(setting.repo),
  ]);
  if (setting.series.recordsFolder) prepareRecordsFolder(setting.series.recordsFolder, host);
  return withSeriesLock(seen.folder, host, async (series) => {
    const plan = isDeepStrictEqual(series, seen) ? firstPlan : await planRound(request, setting, series, host);
    for (const notice of await noticesFor(plan, request, isTreeDirty)) host.notify(notice);
    mendSeries(series, host);
    const { twins, roster } = plan;
    const latest = twins.at(-1);
    if (latest && roster.toStart.length === 0)
      return { recorded: latest, isNew: false, twins, pending: roster.pending };
    const recorded = await holdRound(plan, request, host, onEvent);
    if (recorded.round.stage === "candidate" && recorded.round.counted) removeNativeWorkspaces(series.rounds);
    const waiting = Object.values(recorded.round.reviewers).filter(({ status }) => status === "pending");
    return {
      recorded,
      isNew: true,
      twins,
      pending: [...roster.pending, ...waiting.map(({ name }) => ({ reviewer: name, folder: plan.folder }))],
    };
  });
}

async function holdRound(
  plan: RoundPlan,
  request: RunRequest,
  host: Host,
  onEvent?: OnReviewEvent,
): Promise<RecordedRound> {
  const { folder, review } = plan;
  const run = { reviewers: plan.roster.toStart, folder, onEvent };
  const startedAt = timestamp();
  startRoundFolder(folder);
  try {
    if (review.brief.evidence?.length)
      writeFileAtomic(path.join(folder, ROUND_FILES.evidence), formatJson(review.brief.evidence));
    const { reviewers, findings }: ReviewOutcome = request.dryRun
      ? { reviewers: (await writeDryRun(review, run, host)).map(({ record }) => record), findings: [] }
      : await conductReview(review, run, host);
    const finishedAt = timestamp();
    const round = describeRound(plan, request, reviewers, { started_at: startedAt, finished_at: finishedAt });
    recordRound(folder, round, findings, automaticDeferrals(findings, finishedAt));
  } catch (error) {
    removeUnfinishedRound(folder);
    throw error;
  }
  return refreshSummary(folder);
}
