import type { ReviewOutcome } from "../../../engine/review-commits.ts";
import type { Finding } from "../../../formats/schemas/findings.ts";
import type { MetricsLine } from "../../../formats/schemas/jeffy.ts";
import type { Severity } from "../../../formats/vocabulary.ts";
import { isDemoted } from "../../../ledger/classes.ts";
import { type FindingGroup, listGroups } from "../../../ledger/groups.ts";
import { advisoryReason } from "../../../ledger/severity.ts";
import { describeOutcome } from "../../../ledger/wording.ts";
import { unique } from "../../../support/collections.ts";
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
  const groupsOf = (isWanted: (finding: Finding) => boolean) => listGroups(findings.filter(isWanted));
  const defects = groupsOf((finding) => finding.class === "defect" && !advisoryReason(finding, bar));
  const questions = groupsOf((finding) => finding.class === "requirement-question");
  const advisory = groupsOf((finding) => isDemoted(finding) || advisoryReason(finding, bar) !== undefined);
  const votes = reviewers.flatMap(({ status, criteria_verdicts = [] }) =>
    status === "completed" ? criteria_verdicts : [],
  );
  const judged = closed.map((task, index) => {
    const vote = (verdict: string) =>
      votes.find((each) => each.criterion === criterionId(index) && each.verdict === verdict);
    const hasDefect = defects.some(({ members }) => members.some(({ link }) => link === criterionId(index)));
    return { task, failure: vote("fail")?.reason, isConfirmed: vote("pass") !== undefined, hasDefect };
  });
  const unmet = judged.filter(({ failure }) => failure !== undefined);
  const tasks = [
    ...defects.map(taskFromGroup),
    ...unmet.filter(({ hasDefect }) => !hasDefect).map(({ task, failure = "" }) => reopen(task, failure)),
    ...questions.map(taskFromGroup).map((task) => ({ ...task, blockedBy: "the evaluator asks you to decide this" })),
    ...advisory.map(taskFromGroup).map((task) => ({ ...task, severity: "Low" as const })),
  ];
  const faults = [
    ...defects.map(({ members: [{ location, claim }] }) => `${location}: ${claim}`),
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

/** A task that is not fixed holds up the close, so it is never filed as a Low. */
export function reopen({ id, severity, title, line }: BacklogTask, reason: string): NewTask {
  return {
    severity: severity === "High" ? "High" : "Medium",
    class: "runtime",
    dimension: "evaluator",
    title: `${id} is not fixed (${title}): ${reason}`,
    acceptance: /\sAcceptance: (.*)/s.exec(line)?.[1] ?? title,
  };
}

/** Grouping is a guess, so every member's scenario has to be mended. */
function taskFromGroup({ members }: FindingGroup): NewTask {
  return {
    severity: members.some(({ regression, severity }) => regression === "yes" || severity === "critical")
      ? "High"
      : "Medium",
    class: "runtime",
    dimension: "evaluator",
    title: describeClaim(members[0]),
    acceptance: `this no longer happens: ${unique(members.map((each) => each.failure_scenario)).join("; ")}`,
  };
}
