import type { ReviewOutcome } from "../../../engine/review-commits.ts";
import { describeOutcome } from "../../../ledger/wording.ts";
import { markdownText } from "../../../support/safe-text.ts";
import { criterionId, type EvaluationResult } from "../rules/verdict.ts";
import type { Unevaluated } from "../unevaluated.ts";

/** It has no reviewers if the review could not be started. */
export type Evaluation = EvaluationResult & Partial<ReviewOutcome>;

export function summarize(
  { result, reasons, reviewers = [], findings = [] }: Evaluation,
  { base, closed }: Unevaluated,
  head = "",
): string {
  const section = (title: string, items: readonly string[]) =>
    items.length === 0 ? "" : `\n## ${title}\n\n${items.map((item) => `- ${markdownText(item)}\n`).join("")}`;
  const votes = reviewers.flatMap(({ name, criteria_verdicts = [] }) =>
    criteria_verdicts.map(({ criterion, verdict, reason }) => `${name}, ${criterion} ${verdict}: ${reason}`),
  );
  return [
    `# Evaluation: ${result}\n\nThe product's changes from ${base?.id ?? "an unknown commit"} to ${head}.\n`,
    section("Why it is no pass", reasons),
    section(
      "Closed tasks",
      closed.map(({ id, title }, at) => `${criterionId(at)} is ${id}: ${title}`),
    ),
    section(
      "Reviewers",
      reviewers.map((record) => `${record.name} ${describeOutcome(record)}`),
    ),
    section("Verdicts", votes),
    section(
      "Findings",
      findings.map((finding) => `${finding.id}, ${finding.class}, ${finding.location}: ${finding.claim}`),
    ),
  ].join("");
}
