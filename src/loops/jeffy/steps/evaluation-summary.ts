import type { ReviewOutcome } from "../../../engine/review-commits.ts";
import { describeOutcome } from "../../../ledger/wording.ts";
import { bulletList, joinBlocks, section } from "../../../support/markdown.ts";
import { criterionId, type EvaluationResult } from "../rules/verdict.ts";
import type { Unevaluated } from "../unevaluated.ts";

/** It has no reviewers if the review could not be started. */
export type Evaluation = EvaluationResult & Partial<ReviewOutcome>;

export function summarize(evaluation: Evaluation, { base, closed }: Unevaluated, head = ""): string {
  const { result, reasons, reviewers = [], findings = [] } = evaluation;
  const votes = reviewers.flatMap(({ name, criteria_verdicts = [] }) =>
    criteria_verdicts.map(({ criterion, verdict, reason }) => `${name}, ${criterion} ${verdict}: ${reason}`),
  );
  const lists = {
    "Why it is no pass": reasons,
    "Closed tasks": closed.map(({ id, title }, at) => `${criterionId(at)} is ${id}: ${title}`),
    Reviewers: reviewers.map((record) => `${record.name} ${describeOutcome(record)}`),
    Verdicts: votes,
    Findings: findings.map((finding) => `${finding.id}, ${finding.class}, ${finding.location}: ${finding.claim}`),
  };
  return joinBlocks([
    section(`Evaluation: ${result}`, `The product's changes from ${base?.id ?? "an unknown commit"} to ${head}.`, 1),
    ...Object.entries(lists).map(([title, items]) => section(title, bulletList(items))),
  ]);
}
