import path from "node:path";
import { readSeries, refuseLastingDamage } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { asJudged } from "./as-judged.ts";
import { findRepositoryOf, locateRound } from "./locate-round.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { renderSummary } from "./render-summary.ts";

/** The summaries of the named rounds, or of all rounds of the current branch, from the records as they are now. */
export async function readSummaries(names: readonly string[], host: Host): Promise<string[]> {
  const rounds = await (names.length > 0
    ? Promise.all(names.map((name) => locateRound(name, host)))
    : readBranchRounds(host));
  return (await Promise.all(rounds.map((recorded) => asJudgedAtHome(recorded, host)))).flat().map(renderSummary);
}

async function asJudgedAtHome(recorded: RecordedRound, host: Host): Promise<RecordedRound[]> {
  const repo = await findRepositoryOf(recorded, host);
  return repo ? asJudged(repo, [recorded], readSeries(path.dirname(recorded.folder)).rounds) : [recorded];
}

async function readBranchRounds(host: Host): Promise<RecordedRound[]> {
  const series = readSeries((await locateSeriesAnywhere(undefined, host)).path);
  refuseLastingDamage(series);
  if (series.rounds.length > 0) return series.rounds;
  throw new Refusal(`No round is recorded in ${series.folder}.`, { hint: "Run: spar run" });
}
