import type { ReviewOutcome } from "../../../engine/review-commits.ts";
import type { Finding } from "../../../formats/schemas/findings.ts";
import type { MetricsLine } from "../../../formats/schemas/jeffy.ts";
import type { Severity } from "../../../formats/vocabulary.ts";
import { listGroups } from "../../../ledger/groups.ts";
import { advisoryReason } from "../../../ledger/severity.ts";
import { describeOutcome } from "../../../ledger/wording.ts";
import { describeClaim } from "../../shared/wording.ts";
import type { BacklogTask, NewTask } from "../state/backlog.ts";

export interface EvaluationResult {
  result: NonNullable<MetricsLine["evaluation"]>;
  /** Why it is no pass. */
  reasons: string[];
  tasks: NewTask[];
  /** Closed tasks that are not fixed after all. */
  unmet?: readonly BacklogTask[];
}

export function criterionId(index: number): string {
  return `AC-${index + 1}`;
}

/** A pass needs every required reviewer, no defect that blocks, and for each closed task a `pass` and no `fail`. */
export function judgeReview(
  { reviewers, findings }: ReviewOutcome,
  closed: readonly BacklogTask[],
  bar?: Severity,
): EvaluationResult {
  // Picked before they are grouped, so that no finding hides behind one of another kind.
  const leadsOf = (some: Finding[]) => listGroups(some).map(({ members: [lead] }) => lead);
  const defects = leadsOf(findings.filter((finding) => finding.class === "defect" && !advisoryReason(finding, bar)));
  const questions = leadsOf(findings.filter((finding) => finding.class === "requirement-question"));
  const votes = reviewers.flatMap(({ status, criteria_verdicts = [] }) =>
    status === "completed" ? criteria_verdicts : [],
  );
  const judged = closed.map((task, index) => {
    const vote = (verdict: string) =>
      votes.find((each) => each.criterion === criterionId(index) && each.verdict === verdict);
    const hasDefect = defects.some(({ link }) => link === criterionId(index));
    return { task, failure: vote("fail")?.reason, isConfirmed: vote("pass") !== undefined, hasDefect };
  });
  const unmet = judged.filter(({ failure }) => failure !== undefined);
  const tasks = [
    ...defects.map(taskFromFinding),
    ...unmet.filter(({ hasDefect }) => !hasDefect).map(({ task, failure = "" }) => reopen(task, failure)),
    ...questions.map(taskFromFinding).map((task) => ({ ...task, blockedBy: "the evaluator asks you to decide this" })),
  ];
  const faults = [
    ...defects.map(({ location, claim }) => `${location}: ${claim}`),
    ...unmet.map(({ task, failure }) => `${task.id} is not fixed: ${failure}`),
  ];
  if (faults.length > 0) return { result: "failed", reasons: faults, tasks, unmet: unmet.map(({ task }) => task) };
  const required = reviewers.filter((record) => record.required);
  const gaps = [
    ...(required.length === 0 ? ["no required reviewer took part"] : []),
    ...required
      .filter(({ status }) => status !== "completed")
      .map((record) => `${record.name} ${describeOutcome(record)}`),
    ...judged.filter(({ isConfirmed }) => !isConfirmed).map(({ task }) => `nobody confirmed ${task.id}`),
  ];
  return { result: gaps.length > 0 ? "degraded" : "passed", reasons: gaps, tasks };
}

/** What an evaluator reports holds up the close, so it is never filed as a Low. */
export function reopen({ id, severity, title, line }: BacklogTask, reason: string): NewTask {
  return {
    severity: severity === "High" ? "High" : "Medium",
    class: "runtime",
    dimension: "evaluator",
    title: `${id} is not fixed (${title}): ${reason}`,
    acceptance: /\sAcceptance: (.*)/s.exec(line)?.[1] ?? title,
  };
}

function taskFromFinding({ location, claim, failure_scenario, regression }: Finding): NewTask {
  return {
    severity: regression === "yes" ? "High" : "Medium",
    class: "runtime",
    dimension: "evaluator",
    title: describeClaim({ location, claim }),
    acceptance: `this no longer happens: ${failure_scenario}`,
  };
}
