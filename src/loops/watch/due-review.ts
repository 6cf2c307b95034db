import type { PlanNews, Remark, Trigger } from "../../formats/schemas/watch.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import { sum } from "../../support/collections.ts";
import { errorMessage, UserError } from "../../support/errors.ts";
import { unreviewedChange, type WatchedChange, wholePlanChange } from "./changes.ts";
import { retryTime } from "./decide.ts";
import { withReviewedContent, withReviewedWork } from "./new-content.ts";
import { applyVerdicts } from "./plan/progress.ts";
import { worthSaying } from "./remarks.ts";
import { type ChangeReview, review } from "./review.ts";
import type { Session } from "./session.ts";
import { type Baseline, NO_FAILURES } from "./state/baseline.ts";
import { remember } from "./state/memory.ts";
import { adoptHead, type Survey } from "./survey.ts";

/** What a review gives the user. */
export interface ReviewReport {
  action: "reviewed" | "failed";
  findings: Remark[];
  withheld: number;
  notes: string[];
  plan?: PlanNews;
}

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
    return failure(explainFailure(error));
  }
}

export function backOff({ now, settings }: Session, baseline: Baseline, failed: string, resetsAt?: number): Baseline {
  const failures = baseline.failures + 1;
  return { ...baseline, failures, failed, retry: retryTime(failures, resetsAt, now(), settings) };
}

/** A refusal or a system error may pass, so the loop outlives it. Anything else is a bug of ours, and is thrown on. */
export function explainFailure(error: unknown): string[] {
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
    const files = await listChangedFiles(repo, { base: commits.base.tree, head: commits.head.tree });
    return adoptHead({ ...found, memory: withReviewedContent(memory, files) });
  }
  return {
    ...found,
    baseline: { ...baseline, reviewed: now() },
    memory: withReviewedWork(memory, newFiles),
    newFiles: [],
  };
}

function applyReview(
  { settings }: Session,
  found: Survey,
  trigger: Trigger,
  { remarks, verdicts, changes, problems }: ChangeReview,
) {
  const { baseline, memory, checklist } = found;
  const spoken = worthSaying(remarks, settings.threshold, memory.remarks);
  const progress =
    memory.plan && checklist.length > 0
      ? applyVerdicts(memory.plan, checklist, verdicts, { isWholePlan: trigger === "plan" })
      : undefined;
  const lines = sum(changes.map((change) => change.lines));
  const risk = sum(changes.filter(({ path }) => settings.isRisky(path)).map((change) => change.lines));
  const after: Survey = {
    ...found,
    baseline: { ...baseline, lines, risk, ...NO_FAILURES },
    memory: {
      ...memory,
      remarks: remember(
        memory.remarks,
        spoken.flatMap(({ keys }) => keys),
      ),
      plan: progress?.plan ?? memory.plan,
    },
  };
  const findings = spoken.map(({ remark }) => remark);
  return {
    after,
    report: {
      action: "reviewed" as const,
      findings,
      withheld: remarks.length - spoken.length,
      notes: problems,
      plan: progress?.news,
    },
  };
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
