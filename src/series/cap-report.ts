import fs from "node:fs";
import { loadProject } from "../config/load-project.ts";
import type { CapReport } from "../formats/schemas/cap-report.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import { buildCapReport, type RoundChanges } from "../gate/cap-report.ts";
import { policyInForce, underPolicy } from "../gate/policy.ts";
import { findCommits } from "../git/commits.ts";
import { listChanges } from "../git/diff.ts";
import { openRepository, type Repo } from "../git/repository.ts";
import { readSeries, refuseDamage } from "../ledger/read-series.ts";
import type { Series } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { findGrowth } from "./gate-case.ts";
import { locateSeries } from "./locate-series.ts";

export async function readCapReport(request: { series?: string; repo?: string }, host: Host): Promise<CapReport> {
  const repo = await openRepository(host, request.repo);
  const { path: folder } = await locateSeries(repo, request.series, host);
  if (!fs.existsSync(folder)) {
    throw new Refusal(`There is no series at ${folder}.`, {
      hint: 'Name the folder that holds the rounds, or start one with "spar run".',
    });
  }
  const series = readSeries(folder);
  // Reporting around a damaged record would read as "no signals".
  refuseDamage(series.damage);
  return capReportOf(repo, series);
}

export async function capReportOf(repo: Repo, series: Series): Promise<CapReport> {
  const rounds = series.rounds.filter(({ round }) => isCodeStage(round.stage));
  const commits = rounds.flatMap(({ round }) => [round.base, round.head]);
  const existing = new Set((await findCommits(repo, commits)).keys());
  const first = rounds.find(({ round }) => round.stage === "candidate" && round.counted);
  const sinceFirstCandidate: RoundChanges[] = [];
  for (const recorded of first ? rounds.slice(rounds.indexOf(first) + 1) : []) {
    const range = { base: first?.round.head ?? "", head: recorded.round.head };
    if (existing.has(range.base) && existing.has(range.head))
      sinceFirstCandidate.push({ recorded, changes: await listChanges(repo, range) });
  }
  const policy = policyInForce(series.rounds, (await loadProject(repo)).policy);
  return buildCapReport(
    { ...series, rounds: series.rounds.map((recorded) => underPolicy(recorded, policy)) },
    { caps: policy.caps, growth: await findGrowth(repo, rounds, existing), sinceFirstCandidate },
  );
}
