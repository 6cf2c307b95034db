import { setMaxListeners } from "node:events";
import { Refusal } from "../../support/errors.ts";
import { askForRepair } from "./keep-work.ts";
import { nextStep, type Step } from "./next-step.ts";
import { type PersistEnding, type PersistRun, withOwnSignal } from "./run.ts";
import { listSlop, undoDeslop, weighDeslop } from "./steps/deslop.ts";
import { holdFinalRound, openFinal } from "./steps/final.ts";
import { commitAttempt, implement } from "./steps/implement.ts";
import { buildTasks, mergeTasks, splitJob } from "./steps/parallel.ts";
import { sendBack, settleFinal } from "./steps/settle.ts";
import { acceptTerms, draftCriteria } from "./steps/terms.ts";
import { verifyHead } from "./steps/verify.ts";
import { concludeAttempt, refillSeats, voteOnCriterion } from "./steps/vote.ts";
import { saveState } from "./store.ts";

// Node's timers overflow above this, and would fire at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Takes step after step, and saves the state after each. When the time is up, the current one is cut short. */
export async function driveRun(untimed: PersistRun, maxSeconds: number | undefined): Promise<PersistEnding> {
  const { host, state, store } = untimed;
  const timeUp = new AbortController();
  const timer = maxSeconds && setTimeout(() => timeUp.abort(), Math.min(maxSeconds * 1000, MAX_TIMER_MS));
  const run = withOwnSignal(untimed, AbortSignal.any([host.signal, timeUp.signal]));
  // Every running git call and agent listens to it.
  setMaxListeners(0, run.host.signal);
  try {
    for (;;) {
      const step = nextStep(state);
      if (step.do !== "end") run.host.signal.throwIfAborted();
      const ending = await take(step, run);
      if (ending) return ending;
      saveState(store, state);
    }
  } catch (error) {
    if (timeUp.signal.aborted && !host.signal.aborted) return { kind: "time" };
    // Such as a change that has grown too large to review. The run has begun, so the user gets its report.
    if (error instanceof Refusal && !host.signal.aborted)
      return askForRepair(`${error.message}\n${error.hint ?? ""}`.trim());
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function take(step: Step, run: PersistRun): Promise<PersistEnding | undefined> | PersistEnding | undefined {
  switch (step.do) {
    case "draft":
      return draftCriteria(run);
    case "accept":
      return acceptTerms(run);
    case "split":
      return splitJob(run, step.job);
    case "parallel":
      return buildTasks(run, step.job);
    case "merge":
      return mergeTasks(run, step.job);
    case "implement":
      return implement(run, step.job);
    case "commit":
      return commitAttempt(run, step.job);
    case "verify":
      return verifyHead(run);
    case "vote":
      return voteOnCriterion(run, step.job, step.seats);
    case "refill":
      return refillSeats(run, step.present);
    case "conclude":
      return concludeAttempt(run, step.job);
    case "open-final":
      return openFinal(run);
    case "final-round":
      return holdFinalRound(run, step.final);
    case "settle":
      return settleFinal(run, step.final);
    case "send-back":
      return sendBack(run);
    case "list-slop":
      return listSlop(run);
    case "weigh-deslop":
      return weighDeslop(run);
    case "undo-deslop":
      return undoDeslop(run);
    case "end":
      return { kind: step.kind };
  }
}
