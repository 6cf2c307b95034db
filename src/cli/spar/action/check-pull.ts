import { findCurrentPull } from "../../../ci/action/current-pull.ts";
import { type CheckedPull, revisionsOf } from "../../../ci/action/read-pull.ts";
import { pullSeries } from "../../../ci/pull.ts";
import { UserError } from "../../../support/errors.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { isMatrixJob } from "./inputs.ts";
import { type ActionJob, annotate, hostWithToken } from "./job.ts";
import { recordReview } from "./record.ts";
import { exitCodeOf, judgePull, orRefusal, refusedVerdict, reportVerdict, setState } from "./verdict.ts";

/** Whatever is refused on the way, the pull request gets its summary, with the reason. */
export async function checkPull(announced: CheckedPull, job: ActionJob): Promise<number> {
  const pull = await findCurrentPull(announced, hostWithToken(job));
  await pullSeries({ series: revisionsOf(pull).series }, job.host);
  if (pull.isOutdated)
    annotate("notice", "The pull request has a newer head, so this one gets neither a review nor a comment.", job);
  const recording = pull.isOutdated ? undefined : await orRefusal(recordReview(pull, job));
  const refusal = recording instanceof UserError ? recording : undefined;
  const obstacle = typeof recording === "string" ? recording : undefined;
  if (obstacle) annotate("notice", obstacle, job);
  if (isMatrixJob(job.inputs)) {
    if (refusal) throw refusal;
    return EXIT_CODES.ok;
  }
  const judged = await judgePull(pull, job);
  const advised = obstacle && !judged.passed ? { ...judged, reasons: [...judged.reasons, obstacle] } : judged;
  const verdict = refusal ? refusedVerdict(refusal, advised) : advised;
  setState(verdict.state, job);
  await reportVerdict(pull, verdict, job, { comment: job.inputs.comment && !pull.isOutdated });
  return exitCodeOf(verdict);
}
