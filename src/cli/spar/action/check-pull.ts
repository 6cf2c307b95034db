import { explainObsolete, findCurrentPull } from "../../../ci/action/current-pull.ts";
import { type CheckedPull, revisionsOf } from "../../../ci/action/read-pull.ts";
import { pullSeries } from "../../../ci/pull.ts";
import { UserError } from "../../../support/errors.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { isMatrixJob } from "./inputs.ts";
import { type ActionJob, annotate, hostWithToken } from "./job.ts";
import { hasRoundsToCollect, recordReview } from "./record.ts";
import { exitCodeOf, judgePull, orRefusal, refusedVerdict, reportVerdict, setState } from "./verdict.ts";

/** Whatever is refused on the way, the pull request gets its summary, with the reason. */
export async function checkPull(announced: CheckedPull, job: ActionJob): Promise<number> {
  const pull = await findCurrentPull(announced, hostWithToken(job));
  await pullSeries({ series: revisionsOf(pull).series }, job.host);
  const obsolete = explainObsolete(pull);
  if (obsolete) annotate("notice", obsolete, job);
  // What a matrix has reviewed is paid for, and no later run sees its rounds.
  const recording = obsolete && !hasRoundsToCollect(job) ? undefined : await orRefusal(recordReview(pull, job));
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
  await reportVerdict(pull, verdict, job, { comment: job.inputs.comment && !obsolete });
  return exitCodeOf(verdict);
}
