import fs from "node:fs";
import path from "node:path";
import { nativeCopy } from "../../engine/assignments.ts";
import { pendingAppealFormat } from "../../formats/records.ts";
import { findingReference, REVIEWER_NAME } from "../../formats/round-files.ts";
import type { AppealOutput } from "../../formats/schemas/command-output.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { Refusal } from "../../support/errors.ts";
import { readFileIfExists, removeTree } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { repositoryOf } from "../locate-round.ts";
import type { RecordRequest } from "../native-answer.ts";
import { checkNativeAnswer } from "../native-answer.ts";
import { pointOutRefutedLessons } from "../remember.ts";
import { updateRound } from "../store.ts";
import { appealFolder, recordAppeal } from "./outcome.ts";

/** Holds the rejections that a native reviewer was asked about, until its answer is recorded. */
export const PENDING_APPEAL = "appeal.json";

/** Whether an answer for this round is meant for an appeal. A review that the reviewer still owes comes first. */
export function awaitsAppeal(recorded: RecordedRound, reviewer: string): boolean {
  const owesReview =
    recorded.round.reviewers[reviewer]?.status === "pending" &&
    fs.existsSync(nativeCopy(recorded.folder, reviewer).folder);
  return (
    REVIEWER_NAME.test(reviewer) &&
    !owesReview &&
    fs.existsSync(path.join(appealFolder(recorded, reviewer), PENDING_APPEAL))
  );
}

/** Records a native reviewer's answer to an appeal. After one that cannot be used, the appeal still waits. */
export async function recordAppealAnswer(
  before: RecordedRound,
  request: RecordRequest,
  host: Host,
): Promise<AppealOutput> {
  const repo = await repositoryOf(before, host);
  const { value: appeals } = await updateRound(before, host, async (recorded) => {
    const folder = appealFolder(recorded, request.reviewer);
    const pendingFile = path.join(folder, PENDING_APPEAL);
    const pending = pendingAppealFormat.parse(readFileIfExists(pendingFile)?.toString());
    if ("problem" in pending)
      throw new Refusal(`${pendingFile} cannot be read: ${pending.problem.message}.`, { hint: "Run: spar appeal" });
    const { lines, later } = pending.value;
    const expected = {
      hasStandpoint: false,
      verdictsOn: [],
      rechecksOn: lines.map(({ finding }) => findingReference(recorded.name, finding)),
    };
    const { outcome, model, warnings } = await checkNativeAnswer(request, repo, {
      folder,
      round: { ...recorded.round, ...later },
      expected,
    });
    return () => {
      const written = recordAppeal(recorded, lines, {
        reviewer: request.reviewer,
        preset: "native",
        head: later?.head,
        model,
        warnings,
        ...outcome,
      });
      if (outcome.status === "completed" || outcome.status === "workspace_modified") removeTree(folder);
      return written;
    };
  });
  await pointOutRefutedLessons(repo, before, appeals, host);
  return { appeals, pending: [] };
}
