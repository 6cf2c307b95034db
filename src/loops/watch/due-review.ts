import type { LoggedRemark, RemarkSeverity, TickOutput, Trigger, WatchMemory } from "../../formats/schemas/watch.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import { withSignal } from "../../git/repository.ts";
import { OverBudget } from "../../support/call-meter.ts";
import { sum } from "../../support/collections.ts";
import { errorMessage, UserError } from "../../support/errors.ts";
import type { ReviewRequest } from "./brief.ts";
import { unreviewedChange, type WatchedChange, wholePlanChange } from "./changes.ts";
import { nextMidnight } from "./daily-budget.ts";
import { retryTime } from "./decide.ts";
import { leaveOut } from "./leave-out.ts";
import { withReviewedContent, withReviewedWork } from "./new-content.ts";
import { applyVerdicts } from "./plan/progress.ts";
import { rankOf } from "./remarks.ts";
import { type ChangeReview, review } from "./review.ts";
import type { Session } from "./session.ts";
import { type Baseline, LIMIT_REACHED, NO_FAILURES } from "./state/baseline.ts";
import { addToLog, readLog } from "./state/log.ts";
import { remember } from "./state/memory.ts";
import { adoptHead, type Survey } from "./survey.ts";
import { type JudgedRemark, judgeRemarks } from "./worth-saying.ts";

/** What a review gives the user. */
export type ReviewReport = Pick<TickOutput, "action" | "findings" | "withheld" | "notes" | "plan">;

/** Runs the review that a trigger stands for. Only a completed review moves the baseline. */
export async function runDueReview(
  session: Session,
  found: Survey,
  trigger: Trigger,
): Promise<{ after: Survey; report: ReviewReport }> {
  const failed = (resetsAt?: number) => ({ ...found, baseline: backOff(session, found.baseline, trigger, resetsAt) });
  try {
    const request = { trigger, change: await changeFor(session, found, trigger), checklist: found.checklist };
    const result = await review(session, request);
    const after = result.isCompleted
      ? withSuccess(session, await moveBaseline(session, found, trigger), result)
      : failed(result.resetsAt);
    // A review in parts can fail after some parts have found something.
    return reportAndLog(session, after, request, result);
  } catch (error) {
    const notes = explainFailure(session, error);
    const atLimit = {
      ...found,
      baseline: { ...found.baseline, failed: LIMIT_REACHED, retry: nextMidnight(session.now()) },
    };
    return {
      after: error instanceof OverBudget ? atLimit : failed(),
      report: { action: "failed", findings: [], withheld: 0, notes },
    };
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

async function changeFor({ repo, settings }: Session, found: Survey, trigger: Trigger): Promise<WatchedChange> {
  const { commits, snapshot, memory, newFiles, setAside } = found;
  if (trigger === "commit" && commits) return leaveOut(repo, commits, settings.isIgnored);
  const change =
    trigger === "plan"
      ? await wholePlanChange(repo, snapshot, memory.plan?.base ?? null)
      : await unreviewedChange(repo, snapshot, newFiles, memory.files);
  return leaveOut(repo, change, (path) => settings.isIgnored(path) || setAside.includes(path));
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
    baseline: { ...baseline, reviewed: now(), due: 0 },
    memory: withReviewedWork(memory, newFiles),
    newFiles: [],
  };
}

/** What a review has to say to someone who was told `memory` and `log` before, and what to add to those. */
export function reportReview(
  { isCompleted, remarks, verdicts, problems }: ChangeReview,
  { memory, checklist, log = [] }: Pick<Survey, "memory" | "checklist"> & { log?: readonly LoggedRemark[] },
  { threshold, isWholePlan = false }: { threshold: RemarkSeverity; isWholePlan?: boolean },
): { report: ReviewReport; memory: WatchMemory; judged: JudgedRemark[] } {
  const judged = judgeRemarks(remarks, threshold, { keys: memory.remarks, log });
  const spoken = judged.filter(({ withheld }) => !withheld);
  const judgedPlan = isCompleted && checklist.length > 0 ? memory.plan : undefined;
  const progress = judgedPlan && applyVerdicts(judgedPlan, checklist, verdicts, { isWholePlan });
  const keys = spoken.map(({ key }) => key);
  return {
    report: {
      action: isCompleted ? "reviewed" : "failed",
      findings: spoken.map(({ remark }) => remark),
      withheld: remarks.length - spoken.length,
      notes: problems,
      plan: progress?.news,
    },
    memory: { ...memory, remarks: remember(memory.remarks, keys), plan: progress?.plan ?? memory.plan },
    judged,
  };
}

/** The remarks are logged before the baseline is saved, so that no crash can lose one. */
function reportAndLog(
  { state, settings, now }: Session,
  found: Survey,
  { trigger, change }: ReviewRequest,
  result: ChangeReview,
) {
  const rules = { ...settings, isWholePlan: trigger === "plan" };
  const { report, memory, judged } = reportReview(result, { ...found, log: readLog(state) }, rules);
  const review = { time: new Date(now() * 1000).toISOString(), change: change.title };
  addToLog(
    state,
    judged.map(({ remark, code, withheld }) => ({ ...review, ...remark, code, withheld })),
  );
  return { after: { ...found, memory }, report };
}

function withSuccess({ settings }: Session, found: Survey, { changes }: ChangeReview): Survey {
  const lines = sum(changes.map((change) => change.lines));
  const risk = sum(changes.filter(({ path }) => settings.isRisky(path)).map((change) => change.lines));
  return { ...found, baseline: { ...found.baseline, lines, risk, ...NO_FAILURES } };
}

/** A review and the whole-plan review that it led to, as one report. */
export function joinReports(first: ReviewReport, second: ReviewReport): ReviewReport {
  const later = second.plan?.items ?? [];
  const earlier = first.plan?.items.filter(({ item }) => !later.some((news) => news.item === item)) ?? [];
  return {
    action: second.action,
    findings: [...first.findings, ...second.findings].sort((a, b) => rankOf(b.severity) - rankOf(a.severity)),
    withheld: first.withheld + second.withheld,
    notes: [...first.notes, ...second.notes],
    plan: second.plan ? { ...second.plan, items: [...earlier, ...later] } : first.plan,
  };
}
