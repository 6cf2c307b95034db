import type { Finding } from "../formats/schemas/findings.ts";
import type { Appeal, LedgerLine, QuoteSource } from "../formats/schemas/ledger.ts";
import type { ReviewerRecord, Usage } from "../formats/schemas/round.ts";
import { sum } from "../support/collections.ts";
import { countOf, formatSeconds, isBlank, shortId } from "../support/wording.ts";
import { findRuling, MAX_LOST_APPEALS, outcomeOf } from "./appeals.ts";
import { isDemoted } from "./classes.ts";
import type { FindingState, Overruled } from "./finding-states.ts";
import { countKeptFindings } from "./parts.ts";

// Plain phrases that every report shares. They hold other people's text, so each format still has to escape them.

export function describeOutcome(record: ReviewerRecord): string {
  const { status, reason, resets, findings, elapsed_seconds, parts } = record;
  const kept = parts?.filter((part) => part.kept).length;
  const earlier = kept ? ` (${kept} in an earlier round, with ${countOf(countKeptFindings(record), "finding")})` : "";
  const inParts = parts ? ` in ${countOf(parts.length, "part")}${earlier}` : "";
  if (status === "completed")
    return `completed${inParts}, ${countOf(findings ?? 0, "finding")}, ${formatSeconds(elapsed_seconds)}`;
  return `${status}${reason ? `: ${reason}` : ""}${resets ? ` (resets ${resets})` : ""}`;
}

export function describeModel(record: ReviewerRecord): string {
  const withSource = (value: string, source: string | undefined) => (source ? `${value} (${source})` : value);
  const { requested_model: requested, observed_model: observed } = record;
  return [
    requested && `model ${withSource(requested, record.model_source)}`,
    record.fallback_used && `fell back to ${record.fallback_model}`,
    observed && observed !== requested && `answered by ${observed}`,
    record.effort_source && `effort ${withSource(record.effort || "none", record.effort_source)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeUsage(usage: Usage | undefined): string {
  if (!usage) return "";
  const cost = usage.cost_usd === undefined ? "" : `, ${formatCost(usage.cost_usd)}`;
  return `${usage.input_tokens} tokens in, ${usage.output_tokens} out${cost}`;
}

export function formatCost(usd: number): string {
  return `USD ${usd.toFixed(usd < 0.1 ? 4 : 2)}`;
}

export function describeStandpointReport({
  name,
  standpoint,
  standpoint_report: report,
}: ReviewerRecord): string | undefined {
  return report
    ? `${name} ${report.checked ? "checked" : "could not check"} its standpoint "${standpoint}": ${report.detail}`
    : undefined;
}

export function describeState(finding: FindingState): string {
  const { line, isOpen, advisory, overruled, appeals } = finding;
  const standing = isOpen ? "open" : advisory && `advisory (${advisory})`;
  const ruling = line && findRuling(appeals, line);
  const details = overruled
    ? describeOverruled(overruled)
    : line && describeDisposition(line) + (ruling ? `; ${describeAppeal(ruling)}` : "");
  const state = [standing, details].filter(Boolean).join(", ") || "does not block";
  return isDemoted(finding) ? `reported as a defect; ${state}` : state;
}

/** Why a disposition does not count. */
export function describeOverruled(overruled: Overruled): string {
  switch (overruled.kind) {
    case "still-present": {
      const { reviewer, round, reason } = overruled.recheck;
      const { commit } = overruled.line;
      return `${reviewer} found it still there in ${round}${commit ? `, after the fix ${shortId(commit)}` : ""}: ${reason}`;
    }
    case "appeal-lost":
      return describeAppeal(overruled.appeal);
    case "needs-appeal":
      return "its rejection needs an upheld appeal or the user's words";
    case "needs-user":
      return `after ${MAX_LOST_APPEALS} lost appeals, only the user can reject it`;
  }
}

export function describeAppeal(appeal: Appeal): string {
  const { reviewer, status, verdict, reason } = appeal;
  if (status !== "completed") return `the appeal to ${reviewer} decided nothing (${status}): ${reason}`;
  if (outcomeOf(appeal) === "upheld") return `${reviewer} upheld the rejection on appeal: ${reason}`;
  return verdict === "present"
    ? `the rejection lost its appeal to ${reviewer}: ${reason}`
    : `the appeal to ${reviewer} decided nothing (${verdict}): ${reason}`;
}

/** How sure a fix is. */
export function fixKind({ proof, rechecked_by }: LedgerLine): "proved" | "rechecked" | "attested" {
  return proof ? "proved" : rechecked_by ? "rechecked" : "attested";
}

/** What a completed review leaves open, by its own account. Empty if nothing. */
export function describeLimits({
  angles_unchecked: unchecked,
  limits,
}: Pick<ReviewerRecord, "angles_unchecked" | "limits">): string {
  const parts = [
    unchecked.length > 0 && `did not check ${unchecked.join(", ")}`,
    !isBlank(limits) && `names its limits: ${limits}`,
  ];
  return parts.filter(Boolean).join(", and ");
}

/** What a reader should know of a review beside its outcome. */
export function describeCaveats(record: ReviewerRecord): string[] {
  return [describeLimits(record), ...record.warnings.map((warning) => `warning: ${warning}`)].filter(Boolean);
}

/** A record's text, followed by the comment that its user's words came from, if they came from one. */
export function withQuoteSource(text: string, { quote_source: source }: { quote_source?: QuoteSource } = {}): string {
  return source ? `${text} (${source.login} in ${source.url})` : text;
}

export function describeQuote(record: { user_quote?: string; quote_source?: QuoteSource }): string {
  return withQuoteSource(`"${record.user_quote}"`, record);
}

export function describeDisposition(line: LedgerLine): string {
  return withQuoteSource(describeClosure(line), line);
}

function describeClosure(line: LedgerLine): string {
  switch (line.disposition) {
    case "fix":
      return `fixed in ${shortId(line.commit ?? "")} (${fixKind(line)})`;
    case "reject":
      return `rejected: ${line.evidence ?? line.user_quote}`;
    case "defer":
      return line.auto ? "deferred automatically" : `deferred to ${line.to}`;
    case "duplicate":
      return `duplicate of ${line.of}`;
    case "answer":
      return `answered: ${line.user_quote}`;
  }
}

/** No findings is good news only if somebody looked. */
export function explainNoFindings(records: readonly ReviewerRecord[]): string {
  const kept = sum(records.map(countKeptFindings));
  if (kept > 0) return `Nothing new, but the parts that an earlier round completed have ${countOf(kept, "finding")}.`;
  const someoneCompleted = records.some(({ status }) => status === "completed");
  return someoneCompleted
    ? "The reviewers that completed found nothing."
    : "No reviewer completed, so nothing is known.";
}

export function describeLink({ link, claimed_link: claimed }: Finding): string {
  return link || isBlank(claimed) ? link : `${claimed} (not confirmed)`;
}

export function describeRechecks({ name, rechecks = [] }: ReviewerRecord): string[] {
  return rechecks.map(({ finding, verdict, reason }) => `${finding} is ${verdict}, says ${name}: ${reason}`);
}
