import { type ReviewOutcome, reviewCommits } from "../../engine/review-commits.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Finding } from "../../formats/schemas/findings.ts";
import type { SeatReview } from "../../formats/schemas/persist.ts";
import type { ReviewerRecord } from "../../formats/schemas/round.ts";
import { advisoryReason } from "../../ledger/severity.ts";
import { describeOutcome } from "../../ledger/wording.ts";
import type { Brief } from "../../packet/brief.ts";
import { uniqueBy } from "../../support/collections.ts";
import { checkWithOutput } from "./feedback.ts";
import { describeFinding, isDefect } from "./findings.ts";
import { type PersistRun, timeToRetry } from "./run.ts";

// How the panel's seats are handed to the review engine, and how its records come back.

/** One reviewer for each seat. A second process of one is optional, so the gate never counts it as another reviewer. */
export function seatedReviewers({ state, config }: PersistRun): ReviewerConfig[] {
  return state.panel.seats.flatMap(({ name, reviewer }) =>
    config.reviewers
      .filter((each) => each.name === reviewer)
      .map((each) => ({ ...each, name, required: each.required && name === reviewer })),
  );
}

export function withTimeToRetry(reviewers: ReviewerConfig[], earlier: readonly SeatReview[]): ReviewerConfig[] {
  return reviewers.map((each) =>
    hasTimedOut(each, earlier) ? { ...each, timeout_seconds: timeToRetry(each.timeout_seconds) } : each,
  );
}

export function hasTimedOut({ name }: ReviewerConfig, reviews: readonly SeatReview[]): boolean {
  return reviews.some(({ seat, status }) => seat === name && status === "timed_out");
}

/** What every vote is given beside the criteria. */
export function voteInquiry({ state }: PersistRun): Required<Pick<Brief, "standpoints" | "evidence">> {
  return {
    standpoints: state.panel.seats.map(({ name, standpoint }) => ({ reviewer: name, text: standpoint })),
    evidence: [{ name: "The tests, run on the head commit", text: checkWithOutput(state) }],
  };
}

/** A review of the whole change that is no round: it is not recorded, and no cap counts it. */
export async function reviewUnrecorded(
  { state, repo, config, host, listener }: PersistRun,
  reviewers: ReviewerConfig[],
  asked: Omit<Brief, "stage" | "base" | "head">,
): Promise<ReviewOutcome> {
  const brief: Brief = {
    ...asked,
    stage: "candidate",
    base: state.base,
    head: state.head,
    guidanceFrom: state.base.id,
  };
  const request = { repo, brief, config: { ...config, reviewers }, onEvent: listener.onReviewEvent };
  return reviewCommits(request, host);
}

/** The earlier reviews, with these records in place of theirs. A reviewer that we interrupted has not had its try. */
export function updateReviews(
  { host, config }: PersistRun,
  earlier: readonly SeatReview[],
  records: readonly ReviewerRecord[],
  findings: readonly Finding[] = [],
): SeatReview[] {
  const fresh = records
    .filter(({ status }) => status === "completed" || !host.signal.aborted)
    .map((record) => ({
      seat: record.name,
      status: record.status,
      reason: record.status === "completed" ? undefined : describeOutcome(record),
      tries: (earlier.find(({ seat }) => seat === record.name)?.tries ?? 0) + 1,
      verdicts: verdictsOf(record),
      defects: findings
        .filter((each) => each.reviewer === record.name && isDefect(each) && !advisoryReason(each, config.block_on))
        .map(describeFinding),
    }));
  return [...earlier.filter(({ seat }) => !fresh.some((review) => review.seat === seat)), ...fresh];
}

/** A recheck that finds a defect present is a vote against its fix, whatever the same reviewer has voted beside it. */
function verdictsOf({ rechecks = [], criteria_verdicts = [] }: ReviewerRecord): SeatReview["verdicts"] {
  const objections = rechecks
    .filter(({ verdict }) => verdict === "present")
    .map(({ finding, reason }) => ({ criterion: finding, verdict: "fail" as const, reason }));
  return uniqueBy([...objections, ...criteria_verdicts], ({ criterion }) => criterion);
}
