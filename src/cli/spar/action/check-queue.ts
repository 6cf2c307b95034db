import { revisionsOf } from "../../../ci/action/read-pull.ts";
import { pullSeries } from "../../../ci/pull.ts";
import { readQueue } from "../../../ci/queue/read-queue.ts";
import { GATE_STATES } from "../../../formats/vocabulary.ts";
import { UserError } from "../../../support/errors.ts";
import type { JsonObject } from "../../../support/json.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { isMatrixJob } from "./inputs.ts";
import { type ActionJob, annotate, hostWithToken } from "./job.ts";
import {
  describeRefusal,
  exitCodeOf,
  type JobVerdict,
  judgePull,
  orRefusal,
  reportVerdict,
  setState,
} from "./verdict.ts";

const UPDATE_STACKED =
  "Once those that it builds on are merged, update it from its base, and add it to the queue again.";

/** In a merge queue every mode only verifies, and nothing is posted. */
export async function checkQueue(group: JsonObject, job: ActionJob): Promise<number> {
  if (isMatrixJob(job.inputs)) {
    job.host.notify("Nothing is reviewed in a merge queue. The job that collects verifies it.");
    return EXIT_CODES.ok;
  }
  const entries = await orRefusal(readQueue(group, hostWithToken(job)));
  if (entries instanceof UserError) {
    annotate("error", describeRefusal(entries), job);
    setState("blocked", job);
    return EXIT_CODES.blocked;
  }
  const verdicts: JobVerdict[] = [];
  for (const { pull, stackedOn } of entries) {
    job.stdout.line(`Pull request ${pull.number}:`);
    await pullSeries({ series: revisionsOf(pull).series }, job.host);
    const alone = await judgePull(pull, job);
    const verdict = alone.passed && stackedOn ? await judgePull(pull, job, stackedOn) : alone;
    const advice = alone.passed ? ` ${UPDATE_STACKED}` : "";
    if (!verdict.passed)
      annotate("error", `Pull request ${pull.number} of this merge group is ${verdict.state}.${advice}`, job);
    await reportVerdict(pull, verdict, job, { comment: false });
    verdicts.push(verdict);
  }
  setState(GATE_STATES.findLast((state) => verdicts.some((each) => each.state === state)) ?? "blocked", job);
  return Math.max(...verdicts.map(exitCodeOf));
}
