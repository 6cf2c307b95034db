import type { Job, PersistState } from "../../../formats/schemas/persist.ts";
import { settledDecisions } from "../../../ledger/decisions.ts";
import { readSeries } from "../../../ledger/read-series.ts";
import { generatedDocument, projectDocuments } from "../../../packet/documents.ts";
import { isRed } from "../../shared/verify.ts";
import { CRITERIA_FILE, renderCriteria } from "../criteria.ts";
import { CHANGED_NOTHING, defectsIn, dissentOn, redCheck } from "../feedback.ts";
import { failAttempt, markFailedContent } from "../jobs.ts";
import { refillPanel } from "../panel.ts";
import type { PersistEnding, PersistRun } from "../run.ts";
import { reviewUnrecorded, seatedReviewers, updateReviews, voteInquiry, withTimeToRetry } from "../verifiers.ts";
import { keepVoteDefects } from "../vote-defects.ts";
import { voteResultOn, votesOn } from "../votes.ts";

export async function voteOnCriterion(run: PersistRun, job: Job, seats: readonly string[]): Promise<undefined> {
  const { state, repo, series, rules } = run;
  const asked = seatedReviewers(run).filter(({ name }) => seats.includes(name));
  const { reviewers, findings } = await reviewUnrecorded(run, withTimeToRetry(asked, job.reviews), {
    ...voteInquiry(run),
    criteria: [generatedDocument(CRITERIA_FILE, renderCriteria(state))],
    rules: projectDocuments(repo.root, rules),
    decisions: settledDecisions(readSeries(series.path)),
    instructions: [
      `Decide whether ${job.id} is met. The criteria are built one at a time, so do not report those after it as missing.`,
    ],
    verdictsOn: [job.id],
  });
  job.reviews = updateReviews(run, job.reviews, reviewers, findings);
  keepVoteDefects(run, findings);
}

export function refillSeats({ state, config, listener }: PersistRun, present: readonly string[]): undefined {
  const lost = state.panel.seats.filter(({ reviewer }) => !present.includes(reviewer)).map(({ name }) => name);
  const names = config.reviewers.map(({ name }) => name);
  state.panel = refillPanel(state.panel, present, names);
  const change = `a fresh process of ${present[0]} takes the seat of ${lost.join(", ")}`;
  listener.announce(`Tier ${state.panel.tier}: ${change}.`, "warning");
}

/** Closes the job, or fails the attempt. */
export function concludeAttempt({ state, listener }: PersistRun, job: Job): PersistEnding | undefined {
  const criterion = state.criteria.find(({ id }) => id === job.id);
  const objections = [...dissentOn(job.reviews, [job.id]), ...defectsIn(job.reviews)];
  const isDone = !isRed(state.check) && (!criterion || voteResultOn(state, job.reviews, job.id) === "confirmed");
  if (criterion && job.reviews.length > 0)
    Object.assign(criterion, { met: isDone, votes: votesOn(state, job.reviews, job.id) });
  const tally = job.reviews.length > 0 ? criterion?.votes.map(({ seat, verdict }) => `${seat} ${verdict}`) : undefined;
  const isUndecided = !isDone && tally !== undefined && !criterion?.votes.some(({ verdict }) => verdict === "fail");
  // One more attempt may give the verifiers the evidence that they lack. After that, the fault is hardly in the code.
  const isInVain = isUndecided && job.was_undecided;
  if (tally) job.was_undecided = isUndecided;
  if (isDone) {
    state.jobs.shift();
    state.dissent = [...job.objections, ...objections];
  } else if (job.kind === "deslop" && state.deslop?.status === "listed") {
    state.jobs.shift();
    Object.assign(state.deslop, { status: "regressed", regression: redCheck(state) });
  } else {
    const isUnchanged = job.failed_on?.tree === state.head.tree && job.reviews.length === 0;
    failAttempt(job, [...(isUnchanged ? [CHANGED_NOTHING] : []), ...redCheck(state), ...objections]);
    markFailedContent(state, job);
  }
  const result = isDone ? (criterion ? "confirmed" : "committed") : "not done";
  listener.announce(`${job.id} ${result}${tally ? ` (${tally.join(", ")})` : ""}. ${describeProgress(state)}`);
  return isInVain ? { kind: "stuck", cause: "undecided", details: objections } : undefined;
}

function describeProgress({ criteria, jobs }: PersistState): string {
  const met = criteria.filter(({ met }) => met).length;
  const [current, next] = [...jobs.map(({ id }) => id), "final verification"];
  return `${met} of ${criteria.length} met. Now: ${current}.${next ? ` Next: ${next}.` : ""}`;
}
