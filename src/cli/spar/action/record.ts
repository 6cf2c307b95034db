import fs from "node:fs";
import path from "node:path";
import { purposeOf } from "../../../ci/action/purpose.ts";
import { type CheckedPull, revisionsOf } from "../../../ci/action/read-pull.ts";
import { repeatWaivers } from "../../../ci/action/repeat-waivers.ts";
import {
  findHistoryObstacle,
  findReviewObstacle,
  isDependabot,
  reviewByHand,
} from "../../../ci/action/review-obstacle.ts";
import { collectRounds } from "../../../ci/collect.ts";
import { pushSeries } from "../../../ci/push.ts";
import { resolveRange } from "../../../ci/verify.ts";
import { ROUND_FILES } from "../../../formats/round-files.ts";
import { openRepository } from "../../../git/repository.ts";
import type { RunRequest } from "../../../series/run/request.ts";
import { checkRun, runRound } from "../../../series/run/run-round.ts";
import { UserError } from "../../../support/errors.ts";
import { listFolder } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import { formatJson } from "../../../support/json.ts";
import { withTempFolder } from "../../../support/temp-folder.ts";
import { withProgress } from "../../progress.ts";
import { isMatrixJob, waiverTermsOf } from "./inputs.ts";
import { type ActionJob, withVariables } from "./job.ts";
import { orRefusal } from "./verdict.ts";

const HANDED_ON = [ROUND_FILES.round, ROUND_FILES.findings, ROUND_FILES.ledger];

/** Adds to the records what the mode asks for. If this job is in no position to, it returns why, with the next step. */
export async function recordReview(pull: CheckedPull, job: ActionJob): Promise<string | undefined> {
  const { inputs, host } = job;
  if (inputs.mode === "collect") return collect(pull, job);
  if (inputs.mode !== "review") return pull.isFork || isDependabot(host.env) ? reviewByHand(pull) : undefined;
  const obstacle = await findReviewObstacle(pull, !isMatrixJob(inputs), host);
  if (!obstacle) await review(pull, job);
  return obstacle;
}

export function hasRoundsToCollect({ inputs, host }: ActionJob): boolean {
  return inputs.mode === "collect" && listFolder(path.resolve(host.cwd, inputs.rounds)).length > 0;
}

async function review(pull: CheckedPull, job: ActionJob): Promise<void> {
  const { inputs, host, stderr } = job;
  const reviewers = inputs.reviewers ? inputs.reviewers.split(",").map((name) => name.trim()) : undefined;
  const purpose = await purposeOf(pull, host.env);
  const request = { ...(await runRequestOf(pull, host)), reviewers, purpose, waiverTerms: waiverTermsOf(inputs) };
  const { recorded } = await withDefaultReviewers(reviewers, host, (host) =>
    withProgress(stderr, (onEvent) => runRound(request, host, onEvent)),
  );
  if (!inputs.rounds) return share(request.series, job);
  const copy = path.resolve(host.cwd, inputs.rounds, encodeURIComponent(`round-${inputs.reviewers}`));
  fs.mkdirSync(copy, { recursive: true });
  for (const file of HANDED_ON) fs.copyFileSync(path.join(recorded.folder, file), path.join(copy, file));
}

async function collect(pull: CheckedPull, job: ActionJob): Promise<string | undefined> {
  const { inputs, host } = job;
  const { series } = revisionsOf(pull);
  const { require = [] } = inputs.demands;
  const hasRounds = hasRoundsToCollect(job);
  if (pull.isFork || (!hasRounds && isDependabot(host.env))) return reviewByHand(pull);
  if (!hasRounds) {
    const obstacle = await findHistoryObstacle(pull, host);
    if (obstacle) return obstacle;
    await repeatRefusalOfJobs(pull, require, host);
  }
  await collectRounds({ folders: [inputs.rounds], series, require }, host);
  await share(series, job);
  return undefined;
}

async function share(series: string | undefined, { inputs, host }: ActionJob): Promise<void> {
  await repeatWaivers(series, waiverTermsOf(inputs), host);
  await pushSeries({ series }, host);
}

/** Jobs that were refused a round, as when the cap is spent, hand nothing on and cannot comment. */
async function repeatRefusalOfJobs(pull: CheckedPull, reviewers: readonly string[], host: Host): Promise<void> {
  const request = await runRequestOf(pull, host);
  const refusal = await orRefusal(withDefaultReviewers(reviewers, host, (host) => checkRun(request, host)));
  // One without a command is about this job's own set-up, which need not know the reviewers.
  if (refusal instanceof UserError && refusal.command) throw refusal;
}

async function runRequestOf(pull: CheckedPull, host: Host): Promise<RunRequest> {
  const { series, base, head } = revisionsOf(pull);
  const { mergeBase } = await resolveRange(await openRepository(host), { base, head });
  return { series, head, base: mergeBase, policyFrom: base };
}

/** Puts them in the last place in which spar looks for reviewers. Without that, the gate would require the three default ones. */
function withDefaultReviewers<T>(
  reviewers: readonly string[] | undefined,
  host: Host,
  use: (host: Host) => Promise<T>,
) {
  if (!reviewers) return use(host);
  return withTempFolder((folder) => {
    const file = path.join(folder, "reviewers.json");
    fs.writeFileSync(file, formatJson({ reviewers }));
    return use(withVariables(host, { CLEAN_REVIEW_CONFIG: file }));
  });
}
