import type { EndingKind, FinalRound, Job, PersistState, SeatReview } from "../../formats/schemas/persist.ts";
import { isRed } from "../shared/verify.ts";
import { reviewersOf, seatsThatVoted } from "./panel.ts";
import { areIndependent, criteriaToRework, type VoteResult, voteResultOn, voteResultOnFix } from "./votes.ts";

/** After this many failures in a row, one more attempt is told to take a different approach. */
export const FAILURES_BEFORE_NEW_APPROACH = 3;

export type Step =
  | { do: "draft" | "accept" | "verify" | "open-final" | "send-back" | "list-slop" | "weigh-deslop" | "undo-deslop" }
  | { do: "try-verify" | "commit-criteria" }
  | { do: "split" | "parallel" | "merge" | "implement" | "commit" | "conclude"; job: Job }
  | { do: "vote"; job: Job; seats: string[] }
  | { do: "refill"; present: string[] }
  | { do: "final-round" | "settle"; final: FinalRound }
  | { do: "end"; kind: EndingKind };

/** What the run does next. It depends on the saved state alone, so a resumed run goes on exactly where it was. */
export function nextStep(state: PersistState): Step {
  // Work that no final round could judge is not paid for.
  if (state.rounds_left === 0 && (!state.accepted || state.jobs.length > 0)) return end("code-cap");
  if (state.criteria.length > 0 && !state.accepted) return { do: "accept" };
  if (state.uncommitted_source) return { do: "commit-criteria" };
  if (state.verify && state.verify_trial === "due" && !state.options.skip_trial) return { do: "try-verify" };
  if (state.criteria.length === 0) return withImplementer(state, { do: "draft" });
  if (state.deslop?.status === "regressed") return { do: "undo-deslop" };
  const [job] = state.jobs;
  return job ? stepOfJob(state, job) : stepOfFinal(state);
}

function stepOfJob(state: PersistState, job: Job): Step {
  if (job.streak > FAILURES_BEFORE_NEW_APPROACH) return end("stuck");
  if (job.phase === "parallel" && job.tasks.every(({ status }) => status !== "open")) return { do: "merge", job };
  if (job.phase === "commit") return { do: "commit", job };
  if (job.phase !== "judge") return withImplementer(state, { do: job.phase, job });
  if (!state.check) return { do: "verify" };
  if (job.kind !== "criterion" || isRed(state.check)) return { do: "conclude", job };

  const result = voteResultOn(state, job.reviews, job.id);
  const isOpen = isUndecided(job.reviews, [result]);
  const seats = seatsToAsk(state, job.reviews, isOpen);
  if (seats.length > 0) return { do: "vote", job, seats };
  return isOpen ? refillOrEnd(state, job.reviews) : { do: "conclude", job };
}

function stepOfFinal(state: PersistState): Step {
  const { check, final, gate } = state;
  if (!check) return { do: "verify" };
  if (isRed(check)) return sendBack(state);
  if (!final) return { do: "open-final" };

  const ofCriteria = state.criteria.map(({ id }) => voteResultOn(state, final.reviews, id));
  const ofFixes = final.rechecks.map((defect) => voteResultOnFix(state, final.reviews, defect));
  const isOpen = isUndecided(final.reviews, ofCriteria);
  const isFixOpen = isUndecided(final.reviews, ofFixes);
  if (seatsToAsk(state, final.reviews, isOpen || isFixOpen).length > 0) return { do: "final-round", final };
  if (isOpen) return end("no-verifier");
  if (!gate) return { do: "settle", final };

  const wantsGate = state.options.until === "gate";
  if (state.deslop?.status === "listed") return { do: "weigh-deslop" };
  if (criteriaToRework(state, final.reviews).length > 0) return sendBack(state);
  if (wantsGate && isFixOpen) return end("no-verifier");
  if (wantsGate && gate.open.some((finding) => finding.class === "defect")) return sendBack(state);
  if (state.deslop?.status === "wanted") return state.rounds_left > 0 ? { do: "list-slop" } : end("code-cap");
  return end(gate.obstacles.length > 0 || (wantsGate && gate.open.length > 0) ? "gate" : "done");
}

/** Only a vote that was cast can send work back. With none cast, more work could not be judged either. */
function isUndecided(reviews: readonly SeatReview[], results: readonly VoteResult[]): boolean {
  if (!reviews.some(({ status }) => status === "completed")) return true;
  return results.includes("undecided") && !results.includes("rejected");
}

/** Those not yet asked. A second try is for a timeout, and for a mishap if the vote hangs on it; not for a quota. */
function seatsToAsk({ panel }: PersistState, reviews: readonly SeatReview[], isOpen: boolean): string[] {
  const unasked = panel.seats.filter(({ name }) => !reviews.some(({ seat }) => seat === name));
  const again = reviews.filter(
    ({ status, tries }) =>
      tries === 1 && (status === "timed_out" || (isOpen && status !== "completed" && status !== "unavailable")),
  );
  return [...unasked.map(({ name }) => name), ...again.map(({ seat }) => seat)];
}

/** Seats are refilled as long as that leaves a consensus possible. Only the user can settle for one reviewer. */
function refillOrEnd(state: PersistState, reviews: readonly SeatReview[]): Step {
  const { seats } = state.panel;
  const voters = seatsThatVoted(state.panel, reviews);
  const present = reviewersOf(voters);
  const canRefill = voters.length > 0 && areIndependent(state, voters) && present.length < reviewersOf(seats).length;
  return canRefill ? { do: "refill", present } : end("no-verifier");
}

function sendBack({ returns, loop_limit, rounds_left }: PersistState): Step {
  if (returns + 1 >= loop_limit) return end("loop-limit");
  return rounds_left > 0 ? { do: "send-back" } : end("code-cap");
}

function withImplementer({ implementers }: PersistState, step: Step): Step {
  return implementers.some(({ lost }) => lost === undefined) ? step : end("no-implementer");
}

function end(kind: EndingKind): Step {
  return { do: "end", kind };
}
