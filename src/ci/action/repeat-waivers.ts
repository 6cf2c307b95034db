import path from "node:path";
import { findWaiver, recordIn, takeAttendance } from "../../gate/attendance.ts";
import { listAcceptedWaivers } from "../../gate/waivers.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { waiveReviewer } from "../../series/waive.ts";
import type { Host } from "../../support/host.ts";

/**
 * "/spar waive" names no round, so it also holds for a rerun that has left its reviewer out. Otherwise the retry of
 * another reviewer, which the comment itself sets off, would undo it.
 */
export async function repeatWaivers(rerun: RecordedRound, host: Host): Promise<void> {
  const { missing, samePacketRounds } = takeAttendance(readSeries(path.dirname(rerun.folder)).rounds)(rerun);
  const waivers = listAcceptedWaivers(samePacketRounds, { needsComment: true });
  const leftOut = missing.filter((reviewer) => !recordIn(rerun.round, reviewer));
  for (const { reviewer, user_quote, quote_source } of leftOut.flatMap((each) => findWaiver(waivers, each) ?? []))
    await waiveReviewer({ round: rerun.folder, reviewer, userQuote: user_quote, quoteSource: quote_source }, host);
}
