import { setMaxListeners } from "node:events";
import { Refusal } from "../../support/errors.ts";
import { findCommittedLeak } from "../shared/withheld-work.ts";
import { askForRepair, findBranchProblem } from "./keep-work.ts";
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

const STEPS = {
  draft: draftCriteria,
  accept: acceptTerms,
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
  const run = withOwnSignal(untimed, AbortSignal.any([host.signal, timeUp.signal]));
  // Every running git call and agent listens to it.
  setMaxListeners(0, run.host.signal);
  try {
    for (;;) {
      const step = nextStep(state);
      if (step.do !== "end") run.host.signal.throwIfAborted();
      const ending = (step.do !== "end" && (await findBranchProblem(run))) || (await take(step, run));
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
