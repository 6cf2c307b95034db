import path from "node:path";
import { SERIES_FILES } from "../formats/round-files.ts";
import type { Extension } from "../formats/schemas/ledger.ts";
import { EXTENSION_CAUSES } from "../formats/vocabulary.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import { checkRecordPath, prepareRecordsFolder } from "../ledger/record-path.ts";
import { mendSeries, withSeriesLock } from "../ledger/series-lock.ts";
import { Refusal, UsageError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { isBlank } from "../support/wording.ts";
import { isRoundFolder, locateSeriesAnywhere } from "./locate.ts";
import { requireText, requireUserQuote } from "./user-text.ts";

export interface ExtendRequest extends Pick<Extension, "stage" | "by" | "cause" | "reason"> {
  series: string;
  userQuote?: string;
}

/** Records the user's decision to allow more rounds. Returns the folder of the series. */
export async function extendSeries(request: ExtendRequest, host: Host): Promise<string> {
  const { stage, by, cause } = request;
  if (stage !== "code" && (cause !== undefined || request.reason !== undefined)) {
    throw new UsageError(`--cause and --reason do not apply to the ${stage} stage.`, { hint: "Leave them out." });
  }
  if (stage === "code" && cause === undefined) {
    throw new UsageError("More code rounds need a --cause.", {
      hint: `Read "spar cap-report", then choose one of: ${EXTENSION_CAUSES.join(", ")}`,
    });
  }
  const needsReason = stage === "code" && (by > 1 || cause === "other");
  const reason =
    needsReason || !isBlank(request.reason)
      ? requireText(request.reason, "--reason", "More than one round, or the cause other, needs a reason.")
      : undefined;
  const userQuote = requireUserQuote(request.userQuote);
  const place = await locateSeriesAnywhere(request.series, host);
  if (isRoundFolder(place.path))
    throw new Refusal(`${place.path} is a round, not a series.`, { hint: "Name the folder above it." });
  await checkRecordPath(place, host);
  if (place.recordsFolder) prepareRecordsFolder(place.recordsFolder, host);
  return withSeriesLock(place.path, host, (series) => {
    mendSeries(series, host);
    if (series.rounds.length === 0)
      host.notify(`${series.folder} has no round yet. Check that it is the series you mean.`);
    const extension = { stage, by, cause, reason, user_quote: userQuote, recorded_at: timestamp() };
    appendJsonLines(path.join(series.folder, SERIES_FILES.extensions), [extension]);
    return series.folder;
  });
}
