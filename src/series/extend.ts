import path from "node:path";
import { SERIES_FILES } from "../formats/round-files.ts";
import type { Extension, QuoteSource } from "../formats/schemas/ledger.ts";
import { EXTENSION_CAUSES } from "../formats/vocabulary.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import { UsageError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { isBlank } from "../support/wording.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { updateSeries } from "./store.ts";
import { requireText, requireUserQuote } from "./user-text.ts";

export interface ExtendRequest extends Pick<Extension, "stage" | "by" | "cause" | "reason"> {
  series: string;
  userQuote?: string;
  quoteSource?: QuoteSource;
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
  return updateSeries({ ...place, amends: true }, host, (series) => () => {
    if (series.rounds.length === 0)
      host.notify(`${series.folder} has no round yet. Check that it is the series you mean.`);
    const extension = {
      stage,
      by,
      cause,
      reason,
      user_quote: userQuote,
      quote_source: request.quoteSource,
      recorded_at: timestamp(),
    };
    appendJsonLines(path.join(series.folder, SERIES_FILES.extensions), [extension]);
    return series.folder;
  });
}
