import path from "node:path";
import { ROUND_FILES } from "../../formats/round-files.ts";
import type { AppealOutput } from "../../formats/schemas/command-output.ts";
import type { Appeal, LedgerLine } from "../../formats/schemas/ledger.ts";
import { listUnread } from "../../formats/vocabulary.ts";
import type { AppealLine } from "../../ledger/appeals.ts";
import { appealKey } from "../../ledger/appeals.ts";
import { appendJsonLines } from "../../ledger/json-lines.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import type { Review } from "../../reviewers/reviewer-record.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { timestamp } from "../../support/time.ts";
import { refreshSummary } from "../store.ts";

/** How a judge's call ended. */
export interface JudgeAnswer
  extends Pick<Appeal, "reviewer" | "preset" | "status" | "head" | "model" | "not_started" | "usage"> {
  reason?: string;
  result?: Review["result"];
  warnings?: readonly string[];
}

/** The folder of a reviewer's latest appeal in a round. No reviewer's own folder can start with a dot. */
export function appealFolder({ folder }: RecordedRound, reviewer: string): string {
  return path.join(folder, `.appeal-${reviewer}`);
}

/** Adds the judge's word on each rejection to the ledger. Anything but a completed verdict is `unknown`. */
export function recordAppeal(
  recorded: RecordedRound,
  rejections: readonly LedgerLine[],
  { result, warnings = [], reason, usage, ...judge }: JudgeAnswer,
): AppealOutput["appeals"] {
  const reported = (result?.findings ?? []).filter(({ proposed_class }) => proposed_class === "defect");
  const unread = listUnread(warnings).map((text) => `what was ${text}`);
  // Lines with one judge and one time are one call to `spar stats`.
  const recordedAt = timestamp();
  const judged = rejections.map((rejection, index): AppealLine => {
    const recheck = result?.rechecks?.find(({ finding }) => path.basename(finding) === rejection.finding);
    const appeal = {
      ...judge,
      // One part can decide on a defect although another part has failed.
      status: recheck ? "completed" : judge.status,
      verdict: recheck?.verdict ?? "unknown",
      reason: recheck?.reason ?? reason ?? "it gave no verdict",
      ...(index === 0 && {
        usage,
        also_reported: unlessEmpty([...reported.map(({ location, claim }) => `at ${location}: ${claim}`), ...unread]),
      }),
    };
    return { ...rejection, appeal, recorded_at: recordedAt };
  });
  const lines = judged.map((line) => ({ ...line, finding: appealKey(line.finding) }));
  appendJsonLines(path.join(recorded.folder, ROUND_FILES.ledger), lines);
  refreshSummary(recorded.folder);
  return judged.map(({ finding, appeal }) => ({ round: recorded.name, finding, ...appeal }));
}
