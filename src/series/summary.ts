import { readSeries, refuseLastingDamage } from "../ledger/read-series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { locateRound } from "./locate-round.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { renderSummary } from "./render-summary.ts";

/** The summaries of the named rounds, or of all rounds of the current branch, from the records as they are now. */
export async function readSummaries(rounds: readonly string[], host: Host): Promise<string[]> {
  if (rounds.length > 0) return Promise.all(rounds.map(async (round) => renderSummary(await locateRound(round, host))));
  const series = readSeries((await locateSeriesAnywhere(undefined, host)).path);
  refuseLastingDamage(series);
  if (series.rounds.length === 0)
    throw new Refusal(`No round is recorded in ${series.folder}.`, { hint: "Run: spar run" });
  return series.rounds.map(renderSummary);
}
