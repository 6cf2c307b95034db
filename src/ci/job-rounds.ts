import path from "node:path";
import { partsCompletedIn } from "../ledger/parts.ts";
import { isRoundFolder, readRound } from "../ledger/read-round.ts";
import { refuseDamage } from "../ledger/read-series.ts";
import { packetKey, type RecordedRound } from "../ledger/series.ts";
import { SCRATCH_SERIES } from "../ledger/series-name.ts";
import { policyOf } from "../ledger/sharing/same-round.ts";
import { compareText, groupBy, uniqueBy } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { listFolder } from "../support/files.ts";
import { digestOf } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";
import type { JobReview } from "./join-reviews.ts";

// An artifact keeps the folders around what was uploaded, as in rounds/job/docs/reviews/series/round.
const MAX_DEPTH = 5;

/** Each folder is a round, or holds rounds. One that has none is a job that never reported. */
export function readJobRounds(folders: readonly string[], host: Host): [RecordedRound, ...RecordedRound[]] {
  const [first, ...rest] = folders.flatMap((given) => {
    const rounds = findRoundFolders(path.resolve(host.cwd, given), MAX_DEPTH).flatMap(readJobRound);
    if (rounds.length === 0) host.notify(`${quote(given)} holds no round.`);
    return rounds;
  });
  if (first) return [first, ...rest];
  throw new Refusal("No job has reported a round.", { hint: "See why the jobs failed, and run them again." });
}

/**
 * The reviews that the series does not have yet, so collecting twice changes nothing. They come as one list for each
 * round to record, with one review for each reviewer. Only a job that was run again after some parts needs a second.
 */
export function findNewReviews(jobs: readonly RecordedRound[], known: readonly RecordedRound[]): JobReview[][] {
  const had = new Set(known.flatMap(reviewsIn).map(identityOf));
  const reviews = uniqueBy(jobs.flatMap(reviewsIn), identityOf).filter((review) => !had.has(identityOf(review)));
  refuseMixture(reviews.map(({ job }) => job));
  const turns = [...groupBy(reviews, ({ record }) => record.name.toLowerCase()).values()]
    .flatMap((own) => chooseReviews(own).map((review, turn) => ({ review, turn })))
    .sort((a, b) => a.turn - b.turn || compareText(a.review.record.name, b.review.record.name));
  return [...groupBy(turns, ({ turn }) => turn).values()].map((each) => each.map(({ review }) => review));
}

function findRoundFolders(folder: string, depth: number): string[] {
  if (isRoundFolder(folder)) return [folder];
  const names = depth > 0 ? listFolder(folder).map(({ name }) => name) : [];
  const inner = names.filter((name) => !name.startsWith(".spar-") && name !== SCRATCH_SERIES);
  return inner.flatMap((name) => findRoundFolders(path.join(folder, name), depth - 1));
}

function readJobRound(folder: string): RecordedRound[] {
  const reading = readRound(folder);
  if ("damage" in reading) refuseDamage(reading.damage);
  if (reading.kind !== "recorded") return [];
  if (!reading.recorded.round.dry_run && !reading.recorded.round.scratch) return [reading.recorded];
  throw new Refusal(`${folder} is a dry run or a review of uncommitted work.`, { hint: "Leave it out." });
}

function reviewsIn(job: RecordedRound): JobReview[] {
  return Object.values(job.round.reviewers).map((record) => ({ record, job }));
}

function identityOf({ record: { name, preset, status, attempts }, job }: JobReview): string {
  return digestOf([packetKey(job.round), name, preset, status, attempts.map((attempt) => attempt.finished_at)]);
}

function refuseMixture(jobs: readonly RecordedRound[]): void {
  const [one, other] = uniqueBy(jobs, ({ round }) => digestOf([packetKey(round), policyOf(round)]));
  if (!one || !other) return;
  const what = packetKey(one.round) === packetKey(other.round) ? "under different settings" : "different packets";
  throw new Refusal(`${one.folder} and ${other.folder} reviewed ${what}.`, {
    hint: "Run every job again, with the same commits, pulled records and flags but for --reviewers.",
  });
}

/** A job that was run again after it failed reports twice. No finished review or part may be dropped. */
function chooseReviews(reviews: [JobReview, ...JobReview[]]): JobReview[] {
  const begun = reviews
    .filter(({ record }) => record.status !== "completed" && partsCompletedIn(record).length > 0)
    .sort((a, b) => compareText(a.job.round.started_at, b.job.round.started_at));
  const [completed, second] = reviews.filter(({ record }) => record.status === "completed");
  if (!completed) return begun.length > 0 ? begun : [reviews[0]];
  if (!second) return [...begun, completed];
  throw new Refusal(`${completed.record.name} completed both ${completed.job.folder} and ${second.job.folder}.`, {
    hint: "Give each job a reviewer of its own name.",
  });
}
