import type { PartRecord, ReviewerRecord } from "../../formats/schemas/round.ts";
import { type Brief, rechecksAskedOf, referenceOf } from "../../packet/brief.ts";
import { type Review, totalUsage } from "../../reviewers/reviewer-record.ts";
import { compareText, unique, unlessEmpty } from "../../support/collections.ts";
import { secondsBetween } from "../../support/time.ts";
import { type LiesIn, mergeAnswers } from "./merge-answers.ts";
import type { PlannedPart } from "./plan-parts.ts";

/** A part, and how its call went. One that is kept from an earlier round had none. */
export interface PartReview {
  part: PlannedPart;
  review?: Review;
}

/**
 * One reviewer's parts as one review, which has completed only if they all have. Its findings are those of the parts
 * that completed now. Those of kept parts stay in the round that found them, where they may have been triaged.
 */
export function joinParts(start: ReviewerRecord, partReviews: readonly PartReview[], brief: Brief): Review {
  const parts = partReviews.map(recordOfPart);
  const findings = partReviews.flatMap(({ review }) => review?.result?.findings ?? []);
  const completed = parts.filter(({ status }) => status === "completed");
  const answers = mergeAnswers(completed, defectsIn(partReviews, brief));
  const record = { ...start, ...sumUpCalls(partReviews), parts };
  const failure = describeFailure(partReviews);
  // One part is enough to show that a defect is still there, but not that it is gone.
  const present = unlessEmpty(answers.rechecks?.filter(({ verdict }) => verdict === "present") ?? []);
  return {
    record: failure
      ? { ...record, ...failure, rechecks: present }
      : { ...record, ...answers, status: "completed", findings: findings.length },
    result: { findings, rechecks: failure ? present : answers.rechecks },
  };
}

function recordOfPart({ part, review }: PartReview): PartRecord {
  const identity = { part: part.number, sha256: part.digest, files: part.paths.length };
  if (!review) return { status: "not_run", ...(part.kept && { ...part.kept, kept: true }), ...identity };
  const { status, reason, findings, verdict, angles_checked, angles_unchecked, limits } = review.record;
  if (status !== "completed") return { ...identity, status, reason };
  const { standpoint_report, criteria_verdicts, rechecks } = review.record;
  const answer = { verdict, angles_checked, angles_unchecked, limits, standpoint_report, criteria_verdicts, rechecks };
  return { ...identity, status, findings: findings ?? 0, ...answer };
}

function defectsIn(partReviews: readonly PartReview[], brief: Brief): LiesIn {
  const places = new Map(rechecksAskedOf(brief).map((earlier) => [referenceOf(earlier), earlier.finding.path]));
  return (finding, record) =>
    partReviews.some(({ part }) => part.number === record.part && part.paths.includes(places.get(finding) ?? ""));
}

function sumUpCalls(partReviews: readonly PartReview[]): Partial<ReviewerRecord> {
  const records = partReviews.flatMap(({ review }) => review?.record ?? []);
  // Readers take the last attempt for the moment of the answer.
  const attempts = partReviews
    .flatMap(({ part, review }) => review?.record.attempts.map((attempt) => ({ ...attempt, part: part.number })) ?? [])
    .sort((a, b) => compareText(a.finished_at ?? "", b.finished_at ?? ""));
  const [startedAt] = attempts.flatMap(({ started_at }) => started_at ?? []).sort(compareText);
  const finishedAt = attempts.at(-1)?.finished_at;
  const telling = records.find(({ fallback_used }) => fallback_used) ?? records.find((each) => each.observed_model);
  return {
    observed_model: telling?.observed_model ?? null,
    fallback_used: telling?.fallback_used ?? false,
    sandbox: records.find((each) => each.attempts.length > 0)?.sandbox ?? "none",
    elapsed_seconds: startedAt && finishedAt ? Math.max(0, secondsBetween(startedAt, finishedAt)) : 0,
    attempts,
    usage: totalUsage(records.map(({ usage }) => usage)),
    warnings: unique(records.flatMap(({ warnings }) => warnings)),
  };
}

/** The review ends as the first part that did not complete. */
function describeFailure(partReviews: readonly PartReview[]) {
  const [first, ...others] = partReviews.filter(({ part, review }) => !part.kept && !review?.result);
  if (!first) return undefined;
  const { status = "not_run", reason, resets } = first.review?.record ?? {};
  const more = others.length > 0 ? `, and ${others.length} more` : "";
  return { status, resets, reason: `${reason} (part ${first.part.number} of ${first.part.of}${more})` };
}
