import { setMaxListeners } from "node:events";
import { OverBudget } from "../../support/call-meter.ts";
import { Refusal } from "../../support/errors.ts";
import { describeSpending } from "../shared/spending.ts";
import { findCommittedLeak } from "../shared/withheld-work.ts";
import { spentBy, stopForBudget, withBudget } from "./budget.ts";
import { askForRepair, findBranchProblem } from "./keep-work.ts";
import { nextStep, type Step } from "./next-step.ts";
import { type PersistEnding, type PersistRun, withOwnSignal } from "./run.ts";
import { listSlop, undoDeslop, weighDeslop } from "./steps/deslop.ts";
import { holdFinalRound, openFinal } from "./steps/final.ts";
import { commitAttempt, implement } from "./steps/implement.ts";
import { buildTasks, mergeTasks, splitJob } from "./steps/parallel.ts";
import { sendBack, settleFinal } from "./steps/settle.ts";
import { acceptTerms, commitCriteria, draftCriteria } from "./steps/terms.ts";
import { tryVerify, verifyHead } from "./steps/verify.ts";
import { concludeAttempt, refillSeats, voteOnCriterion } from "./steps/vote.ts";
import { saveState } from "./store.ts";

// Node's timers overflow above this, and would fire at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

const STEPS = {
  draft: draftCriteria,
  accept: acceptTerms,
  "commit-criteria": commitCriteria,
  "try-verify": tryVerify,
  split: splitJob,
  parallel: buildTasks,
  merge: mergeTasks,
  implement,
  commit: commitAttempt,
  verify: verifyHead,
  conclude: concludeAttempt,
  "open-final": openFinal,
  "final-round": holdFinalRound,
  settle: settleFinal,
  "send-back": sendBack,
  "list-slop": listSlop,
  "weigh-deslop": weighDeslop,
  "undo-deslop": undoDeslop,
};

/** Takes step after step, and saves the state after each. When the time is up, the current one is cut short. */
export async function driveRun(untimed: PersistRun, maxSeconds: number | undefined): Promise<PersistEnding> {
  const { host, state, store } = untimed;
  const timeUp = new AbortController();
  const timer = maxSeconds && setTimeout(() => timeUp.abort(), Math.min(maxSeconds * 1000, MAX_TIMER_MS));
  const run = withOwnSignal(withBudget(untimed), AbortSignal.any([host.signal, timeUp.signal]));
  // Every running git call and agent listens to it.
  setMaxListeners(0, run.host.signal);
  try {
    for (;;) {
      const step = nextStep(state);
      if (step.do !== "end") run.host.signal.throwIfAborted();
      const { calls } = state;
      const ending = (step.do !== "end" && (await findBranchProblem(run))) || (await take(step, run));
      if (state.calls !== calls)
        run.listener.announce(`Spent: ${describeSpending(spentBy(state), state.options)}.`, "detail");
      // The step may have gone on without a further try. A resumed run makes that, and keeps the rest.
      if (run.host.meter?.refusal) return stopForBudget(run.host.meter.refusal);
      if (ending) return ending;
      saveState(store, state);
    }
  } catch (error) {
    if (timeUp.signal.aborted && !host.signal.aborted) return { kind: "time" };
    if (error instanceof OverBudget && !host.signal.aborted) return stopForBudget(error);
    // Such as a change that has grown too large to review. The run has begun, so the user gets its report.
    if (error instanceof Refusal && !host.signal.aborted)
      return askForRepair(`${error.message}\n${error.hint ?? ""}`.trim());
    throw error;
  } finally {
    clearTimeout(timer);
    // An attempt that was cut short has not come to the check before its commit.
    const start = { head: state.head.id, branch: state.branch };
    const leak = state.jobs[0]?.phase === "implement" && (await findCommittedLeak(run.repo, start));
    if (leak) run.listener.announce(`${leak.message} ${leak.hint}`, "warning");
  }
}

function take(step: Step, run: PersistRun): Promise<PersistEnding | undefined> | PersistEnding | undefined {
  if (step.do === "end") return { kind: step.kind };
  if (step.do === "vote") return voteOnCriterion(run, step.job, step.seats);
  if (step.do === "refill") return refillSeats(run, step.present);
  if ("job" in step) return STEPS[step.do](run, step.job);
  if ("final" in step) return STEPS[step.do](run, step.final);
  return STEPS[step.do](run);
}
