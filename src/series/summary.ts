import { loadProject } from "../config/load-project.ts";
import { underPolicy } from "../gate/policy.ts";
import { findRepository } from "../git/repository.ts";
import { readSeries, refuseLastingDamage } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { locateRound } from "./locate-round.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { renderSummary } from "./render-summary.ts";

/** The summaries of the named rounds, or of all rounds of the current branch, from the records as they are now. */
export async function readSummaries(names: readonly string[], host: Host): Promise<string[]> {
  const rounds = await (names.length > 0
    ? Promise.all(names.map((name) => locateRound(name, host)))
    : readBranchRounds(host));
  const repo = await findRepository(host);
  const project = "root" in repo ? await loadProject(repo) : undefined;
  return rounds.map((recorded) => renderSummary(project ? underPolicy(recorded, project.policy) : recorded));
}

async function readBranchRounds(host: Host): Promise<RecordedRound[]> {
  const series = readSeries((await locateSeriesAnywhere(undefined, host)).path);
  refuseLastingDamage(series);
  if (series.rounds.length > 0) return series.rounds;
  throw new Refusal(`No round is recorded in ${series.folder}.`, { hint: "Run: spar run" });
}
