import type { TaskAnswer, Verification } from "../../../formats/schemas/jeffy.ts";
import { isRed } from "../../shared/verify.ts";
import { isOwnTask, RED_VERIFY } from "../rules/own-tasks.ts";
import { judgeAttempt } from "../rules/task-outcome.ts";
import { type JeffyRun, note, remember } from "../run.ts";
import { type BacklogTask, blockTask, fileTasks, removeTask } from "../state/backlog.ts";
import { readMetrics } from "../state/metrics.ts";
import { survey } from "../survey.ts";
import type { CheckedTurn, StepResult } from "./result.ts";

export async function settleTask(
  run: JeffyRun,
  checked: CheckedTurn,
  task: BacklogTask,
  answer: TaskAnswer,
): Promise<StepResult> {
  const { texts, hasChanged, regression, failingOutput, history } = checked;
  const { verification } = run.memory;
  const previous = readMetrics(run.project.root).findLast(({ item }) => item === task.id);
  const earlierFailures = previous?.failed_attempts ?? 0;
  const outcome = judgeAttempt({
    answer: task.title === RED_VERIFY.title ? answerOfVerify(answer, verification) : answer,
    hasChangedProduct: hasChanged,
    regression,
    isFirstRevert: failingOutput !== undefined && !previous?.reverted,
    willBeChecked: isOwnTask(task) || (answer.outcome === "already_fixed" && (await willBeChecked(run, checked))),
    earlierFailures,
  });
  if (outcome.kind === "retry") note(run, `Attempt ${earlierFailures + 1} at ${task.id} failed: ${outcome.reason}`);
  const getsLastTry = outcome.kind === "retry" && failingOutput !== undefined;
  const { [task.id]: _used, ...waiting } = run.memory.failing_outputs ?? {};
  remember(run, { failing_outputs: getsLastTry ? { ...waiting, [task.id]: failingOutput } : waiting });
  const isClosed = outcome.kind === "closed";
  let settled = texts.backlog;
  if (isClosed) settled = removeTask(settled, task);
  if (outcome.kind === "blocked") settled = blockTask(settled, task, outcome.reason);
  return {
    texts: { ...texts, backlog: fileTasks(settled, answer.findings ?? [], `${history}\n${task.line}`) },
    entry: {
      item: task.id,
      status: isClosed ? "done" : "blocked",
      task: `${task.title}. ${isClosed ? answer.summary : `Not fixed: ${outcome.reason}`}`,
      next: outcome.kind === "retry" ? `another attempt at ${task.id}` : undefined,
    },
    facts: {
      kind: "task",
      closed: isClosed ? task.line : undefined,
      failed_attempts: outcome.kind === "retry" ? earlierFailures + 1 : undefined,
      reverted: getsLastTry || undefined,
      wrong_command: outcome.kind === "waiting" ? outcome.reason : undefined,
    },
  };
}

/** Judges the task of a red verify command by the command alone. Installing a dependency may change no product file. */
function answerOfVerify(answer: TaskAnswer, verification: Verification | undefined): TaskAnswer {
  if (!isRed(verification)) return { ...answer, outcome: "already_fixed" };
  const hasGivenUp = answer.outcome === "blocked" || answer.outcome === "wrong_command";
  return hasGivenUp ? answer : { outcome: "failed", summary: "the verify command still fails" };
}

/** An evaluator, or in a hunt the next audit, will check it, and there are changes that could have fixed it. */
async function willBeChecked(run: JeffyRun, { product }: CheckedTurn): Promise<boolean> {
  const { mode, evaluator, iterations } = await survey(run, product);
  return mode === "Improvement" ? evaluator === "due" : iterations.some(({ closed }) => closed !== undefined);
}
