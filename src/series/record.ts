import path from "node:path";
import { nativeCopy } from "../engine/assignments.ts";
import { classifyReview } from "../engine/classify-reviews.ts";
import { standpointOf } from "../engine/prepare-review.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import { listUnread } from "../formats/vocabulary.ts";
import { completedReviews, hasCompleted, isSameReviewer } from "../gate/attendance.ts";
import { finaliseFindings } from "../ledger/classify.ts";
import { type RecordedRound, withSamePacket } from "../ledger/series.ts";
import { recordRound } from "../ledger/write-round.ts";
import { completeRecord } from "../reviewers/reviewer-record.ts";
import type { TranscriptReading } from "../reviewers/transcript.ts";
import { unique } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { makePrivateFolder, removeTree, writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { secondsBetween, timestamp } from "../support/time.ts";
import { quote } from "../support/wording.ts";
import { locateRound, repositoryOf } from "./locate-round.ts";
import type { AnswerOutcome, RecordRequest } from "./native-answer.ts";
import { checkNativeAnswer } from "./native-answer.ts";
import { updateRound } from "./store.ts";

/** Records a native reviewer's answer, after the same checks as any other reviewer's. */
export async function recordAnswer(request: RecordRequest, host: Host): Promise<RecordedRound> {
  const updated = await updateRound(await locateRound(request.round, host), host, async (recorded, series) => {
    const { round, folder } = recorded;
    const samePacketRounds = withSamePacket(series.rounds, round);
    const waiting = findWaitingReviewer(recorded, samePacketRounds, request.reviewer);
    const repo = await repositoryOf(recorded, host);
    const expected = {
      hasStandpoint: standpointOf(round, waiting.name) !== undefined,
      verdictsOn: round.verdicts_on ?? [],
      rechecksOn: round.rechecks_on?.map(({ finding }) => finding),
    };
    const { outcome, trees, ...reading } = await checkNativeAnswer(request, repo, { folder, round, expected });
    const record = settleRecord(waiting, outcome, { ...request, ...reading }, [round.started_at, timestamp()]);
    const result = "result" in outcome ? outcome.result : undefined;
    const findings = await classifyReview({ record, result }, { ...round, repo, trees });
    const uncovered = round.standpoints_uncovered?.filter((name) => !hasCompleted(name, [record]));

    return () => {
      makePrivateFolder(path.join(folder, record.name));
      writeFileAtomic(path.join(folder, record.name, `answer-${record.attempts.length}.txt`), reading.answer);
      const settled = {
        ...round,
        standpoints_uncovered: uncovered,
        reviewers: { ...round.reviewers, [record.name]: record },
      };
      const others = recorded.findings.filter(({ reviewer }) => reviewer !== record.name);
      recordRound(folder, { round: settled, ...finaliseFindings([...others, ...findings], recorded.ledger) });
      // The project's test runner would find the copy. Only a corrected answer still needs it.
      const finished =
        record.status === "completed"
          ? [recorded, ...samePacketRounds]
          : record.status === "workspace_modified"
            ? [recorded]
            : [];
      for (const each of finished) removeTree(nativeCopy(each.folder, record.name).folder);
    };
  });
  return updated.recorded;
}

function findWaitingReviewer(
  { name: roundName, round }: RecordedRound,
  samePacketRounds: readonly RecordedRound[],
  name: string,
): ReviewerRecord {
  if (round.dry_run) throw new Refusal(`${roundName} is a dry run, which takes no answers.`, { hint: "Run: spar run" });
  const natives = Object.values(round.reviewers).filter(({ preset }) => preset === "native");
  const record = natives.find((native) => native.name === name);
  if (!record) {
    throw new Refusal(`${quote(name)} is not a native reviewer of ${roundName}.`, {
      hint:
        natives.length > 0
          ? `Use one of: ${natives.map((native) => native.name).join(", ")}`
          : "Run: spar run --reviewers native",
    });
  }
  if (
    record.status === "completed" ||
    completedReviews(samePacketRounds).some((review) => isSameReviewer(review, record))
  ) {
    throw new Refusal(`${name} has completed this review, and a review cannot be replaced.`, {
      hint: "Run: spar status",
    });
  }
  return record;
}

function settleRecord(
  waiting: ReviewerRecord,
  outcome: AnswerOutcome,
  answer: RecordRequest & TranscriptReading,
  [startedAt, now]: [string, string],
): ReviewerRecord {
  const reason = "reason" in outcome ? outcome.reason : undefined;
  const elapsed = Math.max(0, secondsBetween(startedAt, now));
  const attempt = {
    model: answer.model ?? "",
    status: outcome.status,
    reason,
    elapsed_seconds: elapsed,
    started_at: startedAt,
    finished_at: now,
  };
  const record = {
    ...waiting,
    status: outcome.status,
    reason,
    observed_model: answer.model ?? null,
    elapsed_seconds: elapsed,
    attempts: [...waiting.attempts, attempt],
    warnings: unique([...listUnread(waiting.warnings), ...answer.warnings]),
    agent: answer.agent,
    recorded_from: answer.from,
  };
  return outcome.status === "completed" ? completeRecord(record, outcome) : record;
}
