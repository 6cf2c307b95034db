import path from "node:path";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import type { Repo } from "../git/repository.ts";
import { withSignal } from "../git/repository.ts";
import { finaliseFindings } from "../ledger/classify.ts";
import type { RecordedRound } from "../ledger/series.ts";
import type { Brief } from "../packet/brief.ts";
import { Refusal } from "../support/errors.ts";
import { makePrivateFolder } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { classifyReviews } from "./classify-reviews.ts";
import type { OnReviewEvent } from "./events.ts";
import { type PreparedReview, prepareReview, refuseOversizedPacket } from "./prepare-review.ts";
import { type ReviewRun, runReviewers } from "./run-reviewers.ts";

export interface ReviewOutcome {
  reviewers: ReviewerRecord[];
  findings: Finding[];
}

export interface ScratchReview {
  repo: Repo;
  brief: Brief;
  /** Its `reviewers` are the ones that run. */
  config: AppliedConfig;
  onEvent?: OnReviewEvent;
}

/** The engine without a series: reviews two commits and returns classified findings. It leaves nothing on disk. */
export async function reviewCommits(
  { repo, brief, config, onEvent }: ScratchReview,
  host: Host,
): Promise<ReviewOutcome> {
  const { reviewers } = config;
  const native = reviewers.find(({ preset }) => preset === "native");
  if (native) {
    throw new Refusal(`The native reviewer ${native.name} can only serve "spar run".`, {
      hint: "Choose a reviewer that spar can start itself.",
    });
  }
  const review = await prepareReview(repo, brief, config);
  refuseOversizedPacket(review, reviewers);
  return withTempFolder((temp) => {
    const folder = path.join(temp, "round");
    makePrivateFolder(folder);
    return conductReview(review, { reviewers, folder, onEvent }, host);
  });
}

export async function conductReview(
  review: PreparedReview,
  run: ReviewRun,
  host: Host,
): Promise<ReviewOutcome & Pick<RecordedRound, "ledger">> {
  const reviews = await runReviewers(review, run, host);
  // After Ctrl-C, the reviews that were paid for still have to be classified and kept.
  const material = { ...review, ...review.brief, config: review.policy, repo: withSignal(review.repo, undefined) };
  return {
    reviewers: reviews.map(({ record }) => record),
    ...finaliseFindings(await classifyReviews(reviews, material)),
  };
}
