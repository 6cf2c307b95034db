import { isDeepStrictEqual } from "node:util";
import type { PersistState, SeatReview } from "../../formats/schemas/persist.ts";
import { findCommit, isAncestor } from "../../git/commits.ts";
import { hasUncommittedWork } from "../../git/withheld/screen.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { Refusal } from "../../support/errors.ts";
import { shortId } from "../../support/wording.ts";
import { isRed } from "../shared/verify.ts";
import { seatPanel } from "./panel.ts";
import { type PersistRequest, withOptions } from "./request.ts";
import { moveHead, type PersistRun, type StartingPoint } from "./run.ts";
import { countRoundsLeft, listOpenDefects } from "./series.ts";
import { findBase, findSetup } from "./setup.ts";

/** Brings a saved run up to date with what the user has done since, and with the fact that they want it to go on. */
export async function resumeRun(
  request: PersistRequest,
  place: StartingPoint,
  state: PersistState,
): Promise<PersistRun> {
  const isDirty = await hasUncommittedWork(place.repo, state.uncommitted_source);
  if (isDirty && !state.owns_changes) {
    throw new Refusal("The working tree has uncommitted changes that the run did not make.", {
      hint: "Commit or stash them, then run: spar persist --resume",
    });
  }
  if (isDirty) place.listener.announce("The uncommitted changes go into the run's next commit.", "warning");
  state.options = withOptions(state.options, request);
  if (!isAttemptUnderWay(state)) await followUser(place, state);
  const run = {
    ...place,
    ...(await findSetup({ ...place, head: state.head }, state.options)),
    state,
    resumedAt: place.head.id,
  };
  reseat(run, request);
  if (request.guidance) state.guidance.push(request.guidance);
  if (request.options?.max_loops) state.loop_limit = state.returns + state.options.max_loops;
  if (state.ending === "loop-limit") state.loop_limit = state.returns + 1 + state.options.max_loops;
  if (state.ending) await retryWhatFailed(run, isDirty);
  if (request.verify !== undefined) changeCommand(state, request.verify.trim());
  // The user may have restarted the series, extended the cap or closed findings, and quotas may have come back.
  const { rounds } = readSeries(place.series.path);
  if (state.final?.round && !rounds.some(({ name }) => name === state.final?.round)) state.final = undefined;
  state.rounds_left = countRoundsLeft(run);
  state.implementers = run.implementers.map(({ name }) => ({ name }));
  Object.assign(state, { gate: undefined, ending: undefined, processes: [] });
  return run;
}

/** Whether the run stopped within an attempt. New commits may then be the implementer's, and are checked as such. */
function isAttemptUnderWay({ jobs: [job], ending, owns_changes }: PersistState): boolean {
  if (job?.phase === "commit") return true;
  return job?.phase === "implement" && owns_changes && ending !== "stuck";
}

/** Takes over the user's own commits, merges and rebases. */
async function followUser({ repo, head }: StartingPoint, state: PersistState): Promise<void> {
  const base = (await findBase(repo, head, state.options)) ?? state.base;
  if (!(await isAncestor(repo, base.id, head.id))) {
    throw new Refusal(`The run began at ${shortId(base.id)}, which is no longer on this branch.`, {
      hint: "Start again without --resume.",
    });
  }
  if (base.id !== state.base.id) Object.assign(state, { base, final: undefined });
  if (head.id === state.head.id) return;
  // What was built beside the old head cannot be merged into the new one.
  for (const task of state.jobs[0]?.tasks ?? []) if (task.status !== "done") task.status = "queued";
  // Undoing the clean-up would now undo the user's work too, so a regression is reworked like any other.
  const { deslop } = state;
  if (deslop?.before && (deslop.status === "listed" || deslop.status === "regressed")) {
    const before = await findCommit(repo, deslop.before.commit);
    deslop.status = deslop.status === "regressed" && before?.tree === head.tree ? "undone" : "kept";
  }
  moveHead(state, head);
}

/** What the old command said no longer counts, so work that failed it is checked again before more is paid for. */
function changeCommand(state: PersistState, verify: string): void {
  if (verify === state.verify) return;
  Object.assign(state, { verify, verify_trial: "due", check: undefined, final: undefined });
  const [job] = state.jobs;
  if (job?.phase === "implement" && job.failed_on?.was_red) job.phase = "commit";
}

/** Seats a new panel if the old one cannot serve. Otherwise it stays, so that the votes already cast still count. */
function reseat({ state, config }: PersistRun, request: PersistRequest): void {
  const isIntact = state.panel.seats.every(({ reviewer }) => config.reviewers.some(({ name }) => name === reviewer));
  if (isIntact && state.ending !== "no-verifier" && !request.options?.reviewers) return;
  const panel = seatPanel(config.reviewers);
  if (isDeepStrictEqual(panel, state.panel)) return;
  const isSeated = ({ seat }: SeatReview) => panel.seats.some(({ name }) => name === seat);
  for (const job of state.jobs) job.reviews = job.reviews.filter(isSeated);
  Object.assign(state, { panel, final: undefined });
  // Nobody has failed this work, so it goes to the new panel as it is.
  const [job] = state.jobs;
  if (job?.phase === "implement" && job.was_undecided) Object.assign(job, { phase: "commit", failed_on: undefined });
}

async function retryWhatFailed(run: PersistRun, isDirty: boolean): Promise<void> {
  const { state } = run;
  const [job] = state.jobs;
  for (const ballot of [job, state.final])
    if (ballot) ballot.reviews = ballot.reviews.filter(({ status }) => status === "completed");
  if (!job && isRed(state.check)) state.check = undefined;
  if (!job || state.ending !== "stuck") return;
  job.streak = 0;
  const hasDefects = state.options.until === "gate" && (await listOpenDefects(run)).length > 0;
  if (job.kind === "defects" && !hasDefects && !isDirty) state.jobs.shift();
}
