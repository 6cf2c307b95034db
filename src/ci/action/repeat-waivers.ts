import { findWaiver, takeAttendance } from "../../gate/attendance.ts";
import { listAcceptedWaivers, type WaiverTerms } from "../../gate/waivers.ts";
import { openRepository } from "../../git/repository.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { locateSeries } from "../../series/locate-series.ts";
import { waiveReviewer } from "../../series/waive.ts";
import type { Host } from "../../support/host.ts";

/**
 * CI starts no reviewer that has an accepted waiver in any round of the packet, and the gate wants one in each round.
 * So on the terms that the roster was chosen by, every round that still misses such a reviewer gets the waiver too.
 */
export async function repeatWaivers(series: string | undefined, terms: WaiverTerms, host: Host): Promise<void> {
  const place = await locateSeries(await openRepository(host), series, host, {});
  const { rounds } = readSeries(place.path);
  const attendanceOf = takeAttendance(rounds);
  for (const recorded of rounds.filter(({ round }) => !round.dry_run)) {
    const { missing, samePacketRounds } = attendanceOf(recorded);
    const waivers = listAcceptedWaivers(samePacketRounds, terms);
    for (const { reviewer, user_quote, quote_source } of missing.flatMap((each) => findWaiver(waivers, each) ?? []))
      await waiveReviewer({ round: recorded.folder, reviewer, userQuote: user_quote, quoteSource: quote_source }, host);
  }
}
