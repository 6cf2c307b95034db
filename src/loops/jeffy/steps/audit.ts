import type { AuditAnswer } from "../../../formats/schemas/jeffy.ts";
import { countOf, quote } from "../../../support/wording.ts";
import { cannotFail, findCommandProblem, isRed } from "../../shared/verify.ts";
import { rememberCommand } from "../memory.ts";
import { RED_VERIFY } from "../rules/own-tasks.ts";
import { blockingTasks } from "../rules/progress.ts";
import { type JeffyRun, note } from "../run.ts";
import { fileTasks, readTasks } from "../state/backlog.ts";
import { editStateText } from "../state/files.ts";
import { PLAN } from "../state/paths.ts";
import { addRows, fillEnvelope, loadPlan, readPlan, setCommand } from "../state/plan.ts";
import type { CheckedTurn, StepResult } from "./result.ts";

export function settleAudit(run: JeffyRun, { texts, history }: CheckedTurn, answer: AuditAnswer): StepResult {
  const { mode, verification } = run.memory;
  const { findings } = answer;
  const plan = addRows(fillEnvelope(texts.plan, answer.envelope ?? []), answer.inventory ?? []);
  const isBlocking = (backlog: string) => blockingTasks({ tasks: readTasks(backlog), mode }).length > 0;
  const filed = fileTasks(texts.backlog, findings, history);
  const backlog = isRed(verification) && !isBlocking(filed) ? fileTasks(filed, [RED_VERIFY], history) : filed;
  // With no rows there would be nothing to sweep, and nothing to show what was covered.
  const lacksInventory = mode === "Improvement" && readPlan(plan).rows.length === 0;
  if (lacksInventory) note(run, "The audit does not count as full, because the plan still has no inventory.");
  // The project has tests, then, and a close must not come about without them.
  const lacksCommand = readPlan(plan).needsCommand && proposedCommand(answer) !== "";
  const isFull = answer.complete && !lacksInventory && !lacksCommand;
  const task = `${isFull ? "Full" : "Partial"} audit, ${countOf(findings.length, "finding")}. ${answer.summary}`;
  return {
    texts: { plan, backlog },
    entry: { item: "AUDIT", status: "audit", task },
    facts: { kind: "audit", clean_audit: isFull && !isBlocking(backlog) },
  };
}

/** Writes the audit's command into a plan that has none. One that is there is never replaced. */
export async function adoptCommand(run: JeffyRun, answer: AuditAnswer): Promise<void> {
  const { project, host } = run;
  const command = proposedCommand(answer);
  if (command === "" || !loadPlan(project.root).needsCommand) return;
  const problem = /\p{Cc}/u.test(command)
    ? "is not one line of text"
    : cannotFail(command)
      ? "cannot fail"
      : (await findCommandProblem(command, host))?.problem;
  if (problem) return note(run, `The audit does not count as full: its verify command ${quote(command)} ${problem}.`);
  rememberCommand(project, command);
  editStateText(project.root, PLAN, (plan) => setCommand(plan, command));
}

/** Empty if the agent found no tests to run. */
function proposedCommand({ verify_command = "" }: AuditAnswer): string {
  return verify_command
    .trim()
    .replace(/^`(.*)`$/, "$1")
    .replace(/^none$/i, "");
}
