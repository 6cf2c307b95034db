import path from "node:path";
import type { OnReviewEvent } from "../../engine/events.ts";
import type { FinalOutcome } from "../../engine/review-commits.ts";
import { conductReview } from "../../engine/review-commits.ts";
import { writeDryRun } from "../../engine/run-reviewers.ts";
import { ROUND_FILES } from "../../formats/round-files.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { abandonRound, finishRound, recordRound, startRoundFolder } from "../../ledger/write-round.ts";
import { errorMessage } from "../../support/errors.ts";
import { writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { formatJson } from "../../support/json.ts";
import { timestamp } from "../../support/time.ts";
import { refreshSummary } from "../store.ts";
import type { RoundPlan } from "./plan-round.ts";
import type { RunRequest } from "./request.ts";
import { describeRound } from "./round-record.ts";

/** Runs the planned reviewers and records the round. A review that has completed outlasts a crash or a full disk. */
export async function holdRound(
  plan: RoundPlan,
  request: RunRequest,
  host: Host,
  onEvent?: OnReviewEvent,
): Promise<RecordedRound> {
  const { folder, review, parts } = plan;
  const run = { reviewers: plan.roster.toStart, parts, folder, earlierProblems: findEarlierProblems(plan), onEvent };
  const startedAt = timestamp();
  function record({ reviewers, findings, ledger }: FinalOutcome): void {
    const round = describeRound(plan, request, reviewers, { started_at: startedAt, finished_at: timestamp() });
    recordRound(folder, { round, findings, ledger });
  }
  // The reviewers that are still at work go on, because the disk may have room again when they have finished.
  let diskError: unknown;
  function keep(outcome: FinalOutcome): void {
    try {
      record(outcome);
    } catch (error) {
      diskError ??= error;
    }
  }
  startRoundFolder(folder);
  try {
    if (review.brief.evidence?.length)
      writeFileAtomic(path.join(folder, ROUND_FILES.evidence), formatJson(review.brief.evidence));
    record(
      request.dryRun
        ? { reviewers: (await writeDryRun(review, run, host)).map((each) => each.record), findings: [], ledger: [] }
        : await conductReview(review, run, host, keep),
    );
  } catch (error) {
    abandonRound(folder);
    throw error;
  }
  finishRound(folder);
  if (diskError)
    host.notify(`A write failed during the round, which is now recorded whole: ${errorMessage(diskError)}`);
  return refreshSummary(folder);
}

function findEarlierProblems({ samePacketRounds }: RoundPlan): Map<string, string> {
  const records = samePacketRounds.flatMap(({ round }) => Object.values(round.reviewers));
  return new Map(
    records.flatMap(({ name, status, reason }) => (status === "invalid_output" && reason ? [[name, reason]] : [])),
  );
}
