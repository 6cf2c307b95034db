import type { TaskAnswer, Turn } from "../../../formats/schemas/jeffy.ts";
import type { AgentFailure, AgentOutcome } from "../../../reviewers/outcome.ts";
import { isOneOf } from "../../../support/collections.ts";
import { readAnswer } from "../../shared/answer.ts";
import { describeSetAside } from "../../shared/set-aside.ts";
import { refuseCommittedLeak } from "../../shared/withheld-work.ts";
import { describePaths } from "../../shared/wording.ts";
import { changedPaths, productInTree } from "../product.ts";
import { ANSWER_FORMATS } from "../prompt.ts";
import { type JeffyRun, note } from "../run.ts";
import { addProposals, parseTask } from "../state/backlog.ts";
import { readHistory, readWorkTexts } from "../state/files.ts";
import { addLessons } from "../state/plan.ts";
import { stopIfMoved } from "../stay-put.ts";
import { adoptCommand, settleAudit } from "./audit.ts";
import { recordStep } from "./record.ts";
import type { CheckedTurn, StepResult } from "./result.ts";
import { settleSweep } from "./sweep.ts";
import { settleTask } from "./task.ts";
import { endTurn, verifyTurn } from "./turn.ts";

type Settled = StepResult & { answer?: Pick<TaskAnswer, "lessons" | "proposals"> };

/** The program's half of an iteration: verify, revert if need be, update the state files and commit. */
export async function finishTurn(run: JeffyRun, turn: Turn, outcome: AgentOutcome): Promise<void> {
  await endTurn(run, turn);
  await refuseCommittedLeak(run.project.repo, turn, run.host);
  await stopIfMoved(run);
  if (turn.kind === "start" || turn.kind === "claim") return;
  const audit = turn.kind === "audit" ? readAnswer(outcome, ANSWER_FORMATS.audit) : undefined;
  if (audit?.status === "answered") await adoptCommand(run, audit.value);
  const { root } = run.project;
  const verified = await verifyTurn(run, turn, turn.kind === "task" && hasGivenUp(outcome));
  const { product, regression } = verified;
  // A task's line says so itself.
  if (regression && turn.kind !== "task") note(run, `The last ${turn.kind} changed the product, and ${regression}`);
  const checked: CheckedTurn = { ...verified, turn, texts: readWorkTexts(root), history: readHistory(root) };
  const { answer, texts, entry, facts } = await settle(run, checked, outcome);
  const changed = await describeChange(run, checked);
  await recordStep(run, {
    texts: { plan: addLessons(texts.plan, answer?.lessons), backlog: addProposals(texts.backlog, answer?.proposals) },
    entry: { ...entry, changed, verification: regression, learnings: answer?.lessons?.join(" ") },
    facts,
    startedAt: turn.started_at,
    productBefore: turn.product,
    product: product.digest,
    usage: [outcome.usage],
  });
}

function hasGivenUp(outcome: AgentOutcome): boolean {
  const read = readAnswer(outcome, ANSWER_FORMATS.task);
  return !("value" in read) || isOneOf(["failed", "blocked", "wrong_command"], read.value.outcome);
}

async function settle(run: JeffyRun, checked: CheckedTurn, outcome: AgentOutcome): Promise<Settled> {
  const { kind, subjects } = checked.turn;
  const task = kind === "task" ? parseTask(subjects[0] ?? "") : undefined;
  if (task) {
    const read = readAnswer(outcome, ANSWER_FORMATS.task);
    const answer: TaskAnswer = "value" in read ? read.value : { outcome: "failed", summary: describeFailure(read) };
    return { ...(await settleTask(run, checked, task, answer)), answer };
  }
  if (kind === "sweep") {
    const read = readAnswer(outcome, ANSWER_FORMATS.sweep);
    if (!("value" in read)) return unanswered(run, checked, "sweep", read);
    return { ...settleSweep(run, checked, read.value), answer: read.value };
  }
  const read = readAnswer(outcome, ANSWER_FORMATS.audit);
  if (!("value" in read)) return unanswered(run, checked, "audit", read);
  return { ...settleAudit(run, checked, read.value), answer: read.value };
}

function unanswered(run: JeffyRun, { texts }: CheckedTurn, kind: "audit" | "sweep", failure: AgentFailure): Settled {
  const reason = describeFailure(failure);
  note(run, `The last ${kind} does not count: ${reason}`);
  return { texts, entry: { item: kind.toUpperCase(), status: "blocked", task: reason }, facts: { kind } };
}

function describeFailure({ status, reason }: AgentFailure): string {
  return `there was no usable answer (${status}: ${reason})`;
}

async function describeChange({ project }: JeffyRun, { turn, product, undone }: CheckedTurn): Promise<string> {
  if (undone) return `set aside ${describeSetAside(undone)}`;
  if (product.digest === turn.product) return "";
  if (!project.repo || !turn.tree) return "the product";
  return describePaths(changedPaths((await productInTree(project, project.repo, turn.tree)).files, product.files));
}
