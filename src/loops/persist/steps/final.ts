import type { FinalRound, OpenFinding } from "../../../formats/schemas/persist.ts";
import { completedReviews } from "../../../gate/attendance.ts";
import type { RunRequest } from "../../../series/run/request.ts";
import { runRound } from "../../../series/run/run-round.ts";
import { uniqueBy } from "../../../support/collections.ts";
import { Refusal } from "../../../support/errors.ts";
import { CRITERIA_FILE, renderCriteria } from "../criteria.ts";
import { describeFinding, isDefect, openFindings, summariseFinding } from "../findings.ts";
import type { PersistEnding, PersistRun } from "../run.ts";
import { countRoundsLeft, isBeforeFirstRound, readJudgedRounds, writeToSeries } from "../series.ts";
import { seatedReviewers, updateReviews, voteInquiry, withTimeToRetry } from "../verifiers.ts";
import { unsettledVoteDefects } from "../vote-defects.ts";
import { recheckId } from "../votes.ts";

const INTERPLAY =
  "The criteria were built one at a time. Did later work break an earlier criterion or anything that worked in the base, and do they hold together?";

/** Fixes what the round will ask, so that a second try is the same packet, which spends no round of the cap. */
export async function openFinal(run: PersistRun): Promise<undefined> {
  const { state } = run;
  const earlier = (await readJudgedRounds(run)).filter(({ round }) => round.head_tree !== state.head.tree);
  const ofVotes = unsettledVoteDefects(run).map(({ round, finding }) => summariseFinding(round, finding));
  state.final = { rechecks: [...openFindings(earlier).filter(isDefect), ...ofVotes], reviews: [] };
}

/** An ordinary candidate round. The engine starts only those who have not completed its packet. */
export async function holdFinalRound(run: PersistRun, final: FinalRound): Promise<PersistEnding | undefined> {
  const { state, host, listener } = run;
  try {
    const { recorded, samePacketRounds, isNew } = await runRound(requestFor(run, final), host, listener.onReviewEvent);
    const started = isNew ? Object.values(recorded.round.reviewers) : [];
    const records = uniqueBy([...started, ...completedReviews(samePacketRounds).toReversed()], ({ name }) => name);
    Object.assign(final, { round: recorded.name, reviews: updateReviews(run, final.reviews, records) });
    state.rounds_left = countRoundsLeft(run);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal && countRoundsLeft(run) === 0) return { kind: "code-cap" };
    throw error;
  }
}

function requestFor(run: PersistRun, { rechecks, reviews }: FinalRound): RunRequest {
  const { state, series, config } = run;
  // Reviewers without a seat have no vote, but the gate requires them, and their findings count.
  const everyone = uniqueBy([...seatedReviewers(run), ...config.reviewers], ({ name }) => name);
  return {
    ...voteInquiry(run),
    stage: "candidate",
    series: series.path,
    base: state.base.id,
    head: state.head.id,
    label: "persist",
    opensWork: isBeforeFirstRound(run),
    reviewers: state.options.reviewers,
    reviewerConfigs: withTimeToRetry(everyone, reviews),
    criteria: [writeToSeries(run, CRITERIA_FILE, renderCriteria(state))],
    questions: [INTERPLAY, ...rechecks.map(askAgainAbout)],
    verdictsOn: [...state.criteria.map(({ id }) => id), ...rechecks.map(recheckId)],
  };
}

function askAgainAbout(defect: OpenFinding): string {
  return `An earlier review found the defect ${recheckId(defect)}. Is it gone?\n${describeFinding(defect)}`;
}
