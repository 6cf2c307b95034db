import path from "node:path";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import type { Repo } from "../git/repository.ts";
import { withSignal } from "../git/repository.ts";
import { finaliseFindings } from "../ledger/classify.ts";
import type { RecordedRound } from "../ledger/series.ts";
import type { Brief } from "../packet/brief.ts";
import type { Review } from "../reviewers/reviewer-record.ts";
import { Refusal } from "../support/errors.ts";
import { makePrivateFolder } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import type { ReviewRun } from "./assignments.ts";
import { classifyReview } from "./classify-reviews.ts";
import type { OnReviewEvent } from "./events.ts";
import { planParts } from "./parts/plan-parts.ts";
import { type PreparedReview, prepareReview } from "./prepare-review.ts";
import { runReviewers } from "./run-reviewers.ts";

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
): Promise<ReviewOutcome & Pick<PreparedReview, "guidanceLeftOut">> {
  const { reviewers } = config;
  const native = reviewers.find(({ preset }) => preset === "native");
  if (native) {
    throw new Refusal(`The native reviewer ${native.name} can only serve "spar run".`, {
      hint: "Choose a reviewer that spar can start itself.",
    });
  }
  const review = await prepareReview(repo, brief, config);
  const parts = planParts(review, reviewers);
  const outcome = await withTempFolder((temp) => {
    const folder = path.join(temp, "round");
    makePrivateFolder(folder);
    return conductReview(review, { reviewers, parts, folder, onEvent }, host);
  });
  return { ...outcome, guidanceLeftOut: review.guidanceLeftOut };
}

export type FinalOutcome = ReviewOutcome & Pick<RecordedRound, "ledger">;

/** Runs the reviewers and classifies their findings. `keep` is handed what is known so far, whenever one completes. */
export async function conductReview(
  review: PreparedReview,
  run: ReviewRun,
  host: Host,
  keep?: (outcome: FinalOutcome) => void,
): Promise<FinalOutcome> {
  // After Ctrl-C, the reviews that were paid for still have to be classified and kept.
  const material = { ...review, ...review.brief, config: review.policy, repo: withSignal(review.repo, undefined) };
  const classified = new Map<Review, Finding[]>();
  async function outcomeOf(reviews: readonly Review[]): Promise<FinalOutcome> {
    for (const each of reviews) classified.set(each, classified.get(each) ?? (await classifyReview(each, material)));
    const findings = reviews.flatMap((each) => classified.get(each) ?? []);
    return { reviewers: reviews.map(({ record }) => record), ...finaliseFindings(findings) };
  }
  // One after the other, so that an earlier state never overwrites a later one.
  let keeping = Promise.resolve();
  const onProgress = (reviews: Review[]) => {
    keeping = keeping.then(async () => keep?.(await outcomeOf(reviews)));
    return keeping;
  };
  return outcomeOf(await runReviewers(review, run, host, keep && onProgress));
}
