import type { RemarkSeverity, TickOutput, Trigger, WatchMemory } from "../../formats/schemas/watch.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import { withSignal } from "../../git/repository.ts";
import { OverBudget } from "../../support/call-meter.ts";
import { sum } from "../../support/collections.ts";
import { errorMessage, UserError } from "../../support/errors.ts";
import { unreviewedChange, type WatchedChange, wholePlanChange } from "./changes.ts";
import { nextMidnight } from "./daily-budget.ts";
import { retryTime } from "./decide.ts";
import { withReviewedContent, withReviewedWork } from "./new-content.ts";
import { applyVerdicts } from "./plan/progress.ts";
import { worthSaying } from "./remarks.ts";
import { type ChangeReview, review } from "./review.ts";
import type { Session } from "./session.ts";
import { type Baseline, LIMIT_REACHED, NO_FAILURES } from "./state/baseline.ts";
import { remember } from "./state/memory.ts";
import { adoptHead, type Survey } from "./survey.ts";

/** What a review gives the user. */
export type ReviewReport = Pick<TickOutput, "action" | "findings" | "withheld" | "notes" | "plan">;

/** Runs the review that a trigger stands for. Only a completed review moves the baseline. */
export async function runDueReview(
  session: Session,
  found: Survey,
  trigger: Trigger,
): Promise<{ after: Survey; report: ReviewReport }> {
  const failure = (notes: string[], resetsAt?: number) => ({
    after: { ...found, baseline: backOff(session, found.baseline, trigger, resetsAt) },
    report: { action: "failed" as const, findings: [], withheld: 0, notes },
  });
  try {
    const change = await changeFor(session, found, trigger);
    const result = await review(session, { trigger, change, checklist: found.checklist });
    if (!result.isCompleted) return failure(result.problems, result.resetsAt);
    return applyReview(session, await moveBaseline(session, found, trigger), trigger, result);
  } catch (error) {
    const failed = failure(explainFailure(session, error));
    if (!(error instanceof OverBudget)) return failed;
    const baseline = { ...found.baseline, failed: LIMIT_REACHED, retry: nextMidnight(session.now()) };
    return { ...failed, after: { ...found, baseline } };
  }
}

export function backOff({ now, settings }: Session, baseline: Baseline, failed: string, resetsAt?: number): Baseline {
  const failures = baseline.failures + 1;
  return { ...baseline, failures, failed, retry: retryTime(failures, resetsAt, now(), settings) };
}

/** Words a failure that may pass, so that the loop can outlive it. Anything else is a bug of ours, and is thrown on. */
export function explainFailure({ host }: Session, error: unknown): string[] {
  if (host.signal.aborted) return ["It was interrupted."];
  if (error instanceof UserError) return [error.message, ...(error.hint ? [error.hint] : [])];
  if (error instanceof Error && "syscall" in error) return [errorMessage(error)];
  throw error;
}

async function changeFor({ repo }: Session, found: Survey, trigger: Trigger): Promise<WatchedChange> {
  if (trigger === "commit" && found.commits) return found.commits;
  if (trigger === "plan") return wholePlanChange(repo, found.snapshot, found.memory.plan?.base ?? null);
  return unreviewedChange(repo, found.snapshot, found.newFiles, found.memory.files);
}

async function moveBaseline({ repo, now }: Session, found: Survey, trigger: Trigger): Promise<Survey> {
  const { baseline, memory, commits, newFiles } = found;
  if (trigger === "plan") return found;
  if (trigger === "commit" && commits) {
    // A review that has completed is recorded, even after Ctrl-C.
    const range = { base: commits.base.tree, head: commits.head.tree };
    const files = await listChangedFiles(withSignal(repo, undefined), range);
    return adoptHead({ ...found, memory: withReviewedContent(memory, files) });
  }
  return {
    ...found,
    baseline: { ...baseline, reviewed: now() },
    memory: withReviewedWork(memory, newFiles),
    newFiles: [],
  };
}

/** What a review has to say to someone who was told `memory` before, and the memory with that added. */
export function reportReview(
  { isCompleted, remarks, verdicts, problems }: ChangeReview,
  { memory, checklist }: Pick<Survey, "memory" | "checklist">,
  { threshold, isWholePlan = false }: { threshold: RemarkSeverity; isWholePlan?: boolean },
): { report: ReviewReport; memory: WatchMemory } {
  const spoken = worthSaying(remarks, threshold, memory.remarks);
  const judgedPlan = isCompleted && checklist.length > 0 ? memory.plan : undefined;
  const progress = judgedPlan && applyVerdicts(judgedPlan, checklist, verdicts, { isWholePlan });
  const keys = spoken.flatMap((each) => each.keys);
  return {
    report: {
      action: isCompleted ? "reviewed" : "failed",
      findings: spoken.map(({ remark }) => remark),
      withheld: remarks.length - spoken.length,
      notes: problems,
      plan: progress?.news,
    },
    memory: { ...memory, remarks: remember(memory.remarks, keys), plan: progress?.plan ?? memory.plan },
  };
}

function applyReview({ settings }: Session, found: Survey, trigger: Trigger, result: ChangeReview) {
  const { report, memory } = reportReview(result, found, { ...settings, isWholePlan: trigger === "plan" });
  const lines = sum(result.changes.map((change) => change.lines));
  const risk = sum(result.changes.filter(({ path }) => settings.isRisky(path)).map((change) => change.lines));
  return { after: { ...found, baseline: { ...found.baseline, lines, risk, ...NO_FAILURES }, memory }, report };
}

/** A review and the whole-plan review that it led to, as one report. */
export function joinReports(first: ReviewReport, second: ReviewReport): ReviewReport {
  const later = second.plan?.items ?? [];
  const earlier = first.plan?.items.filter(({ item }) => !later.some((news) => news.item === item)) ?? [];
  return {
    action: second.action,
    findings: [...first.findings, ...second.findings],
    withheld: first.withheld + second.withheld,
    notes: [...first.notes, ...second.notes],
    plan: second.plan ? { ...second.plan, items: [...earlier, ...later] } : first.plan,
  };
}
