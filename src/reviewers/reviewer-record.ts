import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { ReviewResult } from "../formats/schemas/result.ts";
import type { ReviewerRecord, Usage } from "../formats/schemas/round.ts";
import { sum } from "../support/collections.ts";

/** A reviewer's record, and what it reported if it completed, or if some of its parts did. */
export interface Review {
  record: ReviewerRecord;
  result?: Pick<ReviewResult, "findings" | "rechecks">;
}

/** The record of a reviewer that has not run. Its findings are null, which nobody can take for none found. */
export function startRecord(reviewer: ReviewerConfig, standpoint: string | undefined): ReviewerRecord {
  const { name, preset, isolation, required, model_source, fallback_model, effort, effort_source, timeout_seconds } =
    reviewer;
  return {
    name,
    preset,
    isolation,
    required,
    status: "not_run",
    requested_model: reviewer.model ?? null,
    model_source,
    observed_model: null,
    fallback_model,
    fallback_used: false,
    effort,
    effort_source,
    sandbox: "none",
    elapsed_seconds: 0,
    timeout_seconds,
    attempts: [],
    findings: null,
    angles_checked: [],
    angles_unchecked: [],
    standpoint: standpoint ?? null,
    standpoint_report: null,
    warnings: [],
  };
}

export function completeRecord(
  record: ReviewerRecord,
  { result, warnings }: { result: ReviewResult; warnings: readonly string[] },
): ReviewerRecord {
  return {
    ...record,
    status: "completed",
    reason: undefined,
    findings: result.findings.length,
    verdict: result.verdict,
    angles_checked: result.angles_checked.map(({ angle }) => angle),
    angles_unchecked: result.angles_unchecked.map(({ angle }) => angle),
    limits: result.limits,
    standpoint_report: (record.standpoint && result.standpoint_report) || null,
    criteria_verdicts: result.criteria_verdicts,
    rechecks: result.rechecks,
    warnings: [...record.warnings, ...warnings],
  };
}

/** Undefined if nobody reported any. The cost covers only those that gave one. */
export function totalUsage(usages: readonly (Usage | undefined)[]): Usage | undefined {
  const known = usages.filter((usage) => usage !== undefined);
  if (known.length === 0) return undefined;
  const total = (key: keyof Usage) => sum(known.map((usage) => usage[key] ?? 0));
  return {
    input_tokens: total("input_tokens"),
    cached_input_tokens: total("cached_input_tokens"),
    output_tokens: total("output_tokens"),
    cost_usd: known.some((usage) => usage.cost_usd !== undefined) ? total("cost_usd") : undefined,
  };
}
