import { type ReviewOutcome, reviewCommits, type ScratchReview } from "../../engine/review-commits.ts";
import type { ReviewerRecord } from "../../formats/schemas/round.ts";
import { assignGroups } from "../../ledger/groups.ts";
import { digestOf } from "../../support/hash.ts";
import { type JeffyRun, remember } from "./run.ts";

/** Like `reviewCommits`, but whoever completed this review before the run paused for another is not asked again. */
export async function reviewOrResume(run: JeffyRun, request: ScratchReview): ReturnType<typeof reviewCommits> {
  const { brief, config } = request;
  const subject = digestOf([brief.base.tree, brief.head.tree, brief.criteria]);
  const saved = run.memory.kept_reviews;
  const names = saved?.subject === subject ? config.reviewers.map(({ name }) => name) : [];
  const kept = completedOf(saved, names);
  const reviewers = config.reviewers.filter(({ name }) => !kept.reviewers.some((each) => each.name === name));
  const fresh = await reviewCommits({ ...request, config: { ...config, reviewers } }, run.host);
  const outcome = {
    reviewers: [...kept.reviewers, ...fresh.reviewers],
    findings: assignGroups([...kept.findings, ...fresh.findings]),
  };
  const isWaiting = unavailableOf(outcome.reviewers).length > 0;
  remember(run, { kept_reviews: isWaiting ? { subject, ...outcome } : undefined });
  return { ...fresh, ...outcome };
}

/** The required reviewers that are out of quota, logged out or not installed. Asking again now would not help. */
export function unavailableOf(reviewers: readonly ReviewerRecord[]): ReviewerRecord[] {
  return reviewers.filter(({ required, status }) => required && status === "unavailable");
}

function completedOf(outcome: ReviewOutcome | undefined, names: readonly string[]): ReviewOutcome {
  const reviewers =
    outcome?.reviewers.filter(({ name, status }) => status === "completed" && names.includes(name)) ?? [];
  const findings = outcome?.findings.filter(({ reviewer }) => reviewers.some(({ name }) => name === reviewer)) ?? [];
  return { reviewers, findings };
}
