import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { QuoteSource, Waiver } from "../formats/schemas/ledger.ts";
import { recordIn, takeAttendance } from "../gate/attendance.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import type { RecordedRound, Series } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { quote } from "../support/wording.ts";
import { locateRound } from "./locate-round.ts";
import { updateRound } from "./store.ts";
import { requireUserQuote } from "./user-text.ts";

export interface WaiveRequest {
  round: string;
  reviewer: string;
  userQuote?: string;
  quoteSource?: QuoteSource;
}

/** Records the user's decision to go on without a required reviewer, for one round. A rerun needs its own. */
export async function waiveReviewer(request: WaiveRequest, host: Host): Promise<RecordedRound> {
  const userQuote = requireUserQuote(request.userQuote);
  const updated = await updateRound(await locateRound(request.round, host), host, (recorded, series) => {
    const reviewer = findMissingReviewer(recorded, series, request.reviewer);
    const { status = "not_run", reason } = recordIn(recorded.round, reviewer) ?? {};
    const waiver: Waiver = {
      round: recorded.name,
      reviewer: reviewer.name,
      preset: reviewer.preset,
      status,
      reason,
      user_quote: userQuote,
      quote_source: request.quoteSource,
      recorded_at: timestamp(),
    };
    return () => appendJsonLines(path.join(recorded.folder, ROUND_FILES.waivers), [waiver]);
  });
  return updated.recorded;
}

function findMissingReviewer(recorded: RecordedRound, series: Series, name: string) {
  const refuse = (problem: string) => new Refusal(problem, { hint: '"spar status" shows what the gate still needs.' });
  if (recorded.round.dry_run) throw refuse(`${recorded.name} is a dry run, which no gate accepts.`);
  const { required, missing, waived } = takeAttendance(series.rounds)(recorded);
  const reviewer = missing.find((each) => each.name === name);
  if (reviewer) return reviewer;
  if (!required.some((each) => each.name === name))
    throw refuse(`${quote(name)} is not a required reviewer of ${recorded.name}.`);
  const isWaived = waived.some((waiver) => waiver.reviewer === name);
  throw refuse(isWaived ? `${name} is waived in ${recorded.name} already.` : `${name} has completed this review.`);
}
