import type { Turn } from "../../formats/schemas/jeffy.ts";
import { readFileIfExists } from "../../support/files.ts";
import { describeSpending } from "../shared/spending.ts";
import { describePaths } from "../shared/wording.ts";
import { spentBy, stopForBudget } from "./budget.ts";
import { checkpoint, findUncommitted, headOf } from "./checkpoint.ts";
import { completeInventory } from "./coverage.ts";
import type { JeffyEnding } from "./endings.ts";
import { type Product, readProduct } from "./product.ts";
import { describeIteration, type Prompt, promptFor, subjectsOf } from "./prompt.ts";
import { findObstacles } from "./rules/closing.ts";
import { decide } from "./rules/decide.ts";
import { doubtCommand } from "./rules/doubt-command.ts";
import type { RunProgress } from "./rules/progress.ts";
import { countIterations, type JeffyRun, note, remember } from "./run.ts";
import { editStateText } from "./state/files.ts";
import type { Entry } from "./state/journal.ts";
import { readLoopState } from "./state/loop-state.ts";
import { PLAN } from "./state/paths.ts";
import { stopIfMoved } from "./stay-put.ts";
import { close } from "./steps/close.ts";
import { evaluate } from "./steps/evaluate.ts";
import { beginTurn } from "./steps/turn.ts";
import { survey } from "./survey.ts";
import { describeVerification, isVerified, verifyProduct } from "./verify.ts";

export type Next =
  | { kind: "turn"; turn: Turn; instruction: string; prompt: Prompt; notes: string[] }
  /** Only the agent's claim is wanting before the evaluator and the close. */
  | { kind: "claim" }
  | { kind: "end"; ending: JeffyEnding };

/** `implied`: nobody is there to claim the close, or they were asked to already. */
export type CloseClaim = "made" | "implied" | "wanting";

/** Takes the run forward until it needs an agent, or ends. */
export function advance(run: JeffyRun, claim: "implied"): Promise<Exclude<Next, { kind: "claim" }>>;
export function advance(run: JeffyRun, claim: CloseClaim): Promise<Next>;
export async function advance(run: JeffyRun, claim: CloseClaim): Promise<Next> {
  const end = (ending: JeffyEnding): Next => ({ kind: "end", ending });
  for (;;) {
    run.host.signal.throwIfAborted();
    await stopIfMoved(run);
    const state = readLoopState(run.project.root);
    if (state?.runId !== run.memory.run_id) return end({ reason: "cancelled" });
    run.state = { ...state, budget: state.budget || run.state.budget };
    const instruction = readFileIfExists(state.promptPath)?.toString();
    if (instruction === undefined) return end({ reason: "prompt", detail: `It was ${state.promptPath}.` });

    const product = await prepareProduct(run);
    if (run.memory.mode === "Improvement")
      editStateText(run.project.root, PLAN, (plan) => completeInventory(run.project, plan, product));
    const progress = await survey(run, product);
    const doubt = doubtCommand(progress);
    if (doubt) return end({ reason: "command", detail: doubt });
    if (progress.isVerifyRed && progress.iterations.length === 0)
      run.host.notify(`The tests are red before any work: ${describeVerification(run.memory.verification)}.`);
    const decision = decide(progress);
    if (decision.kind === "stop") return end({ reason: decision.limit, detail: describeObstacles(progress) });
    const isClosing = decision.kind === "evaluation" || (decision.kind === "close" && !decision.isRatchet);
    if (isClosing && claim === "wanting") {
      await beginTurn(run, "claim", [], product);
      return { kind: "claim" };
    }
    if (decision.kind === "close") return end(await close(run, progress, decision.isRatchet));
    const step = decision.kind === "task" ? `${decision.task.id}, ${decision.task.title}` : decision.kind;
    const spent = describeSpending(spentBy(run), run.memory.limits);
    run.host.notify(`${describeIteration(progress)} Spent: ${spent}. Next: ${step}`);
    if (decision.kind === "evaluation") {
      const ending = await evaluate(run, product).catch(stopForBudget);
      if (ending) return end(ending);
      continue;
    }
    if (claim === "made")
      note(run, `Your claim of the close is refused. ${describeObstacles(progress) ?? "Tasks are left."}`);
    const prompt = promptFor(decision, progress, run);
    const { notes } = run.memory;
    const turn = await beginTurn(run, decision.kind, subjectsOf(decision), product);
    return { kind: "turn", turn, instruction, prompt, notes };
  }
}

/** Commits whatever is in the tree, and makes sure that the verify command has seen it. */
async function prepareProduct(run: JeffyRun): Promise<Product> {
  const found = await salvage(run, await readProduct(run.project));
  const verified = isVerified(run, found) ? found : await verifyProduct(run);
  return verified.digest === found.digest ? verified : salvage(run, verified);
}

async function salvage(run: JeffyRun, product: Product): Promise<Product> {
  const { project, memory } = run;
  // What git has just refused is no stray work, and it would be refused again.
  if (memory.rejected_checkpoints > 0) return product;
  const { paths } = await findUncommitted(project, product, memory.mode);
  if (paths.length > 0) {
    const task = "Commit what was in the tree before this iteration.";
    const entry: Entry = { item: "SALVAGE", status: "salvage", task, changed: describePaths(paths) };
    await checkpoint(run, countIterations(run) + 1, entry);
  }
  // A repository that had no commit begins here.
  if (!memory.base_head && countIterations(run) === 0) remember(run, { base_head: await headOf(project) });
  // A commit hook may have rewritten files.
  return paths.length > 0 ? readProduct(project) : product;
}

function describeObstacles(progress: RunProgress): string | undefined {
  const obstacles = findObstacles(progress);
  return obstacles.length > 0 ? `It cannot close because ${obstacles.join("; ")}.` : undefined;
}
