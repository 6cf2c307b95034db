import fs from "node:fs";
import path from "node:path";
import type { Gate } from "../formats/schemas/gate.ts";
import type { GateCase, Start } from "../gate/gate-case.ts";
import { countAddedLines, totalGrowth } from "../gate/growth.ts";
import { findCommits, resolveCommit } from "../git/commits.ts";
import { listChanges } from "../git/diff.ts";
import type { ForkPoint } from "../git/fork-point.ts";
import { findForkOn, findTargetBranch } from "../git/fork-point.ts";
import type { Repo } from "../git/repository.ts";
import { readRound } from "../ledger/read-round.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { Damage, RecordedRound, Series } from "../ledger/series.ts";
import { inSeries } from "../ledger/series.ts";
import { unique, uniqueBy } from "../support/collections.ts";
import { findFit, findFixesInHead } from "./find-fit.ts";
import { findNotReviewed } from "./not-reviewed.ts";
import { asOmissions } from "./skip-paths.ts";

/** The records that a gate is to judge. */
export type GateRecords = Pick<GateCase, "rounds" | "series" | "damage"> & { kind: GateCase["scope"]["kind"] };

export interface GateTerms extends Pick<GateCase, "policy" | "trustsRecordedCaps"> {
  /** Revisions. The base defaults to the default branch. */
  head?: string;
  base?: string;
}

export function seriesRecords(series: Series): GateRecords {
  return { kind: "series", rounds: series.rounds, series: [series], damage: series.damage };
}

export function listedRecords(folders: readonly string[]): GateRecords {
  const readings = unique(folders).map((folder) => ({ folder, ...readRound(folder) }));
  const series = unique(folders.map((folder) => path.dirname(folder))).map(readSeries);
  const damage = readings.flatMap((reading): Damage[] => {
    const problem = fs.existsSync(reading.folder) ? "it holds no recorded round" : "it does not exist";
    return "damage" in reading
      ? reading.damage
      : [{ path: reading.folder, round: path.basename(reading.folder), problem, isTorn: false }];
  });
  return {
    kind: "list",
    rounds: readings.flatMap((reading) =>
      reading.kind === "recorded" ? series.reduce(inSeries, reading.recorded) : [],
    ),
    series,
    damage: uniqueBy([...damage, ...series.flatMap((each) => each.damage)], (item) => item.path),
  };
}

/** Asks git everything that the gate's rules need to know. */
export async function buildGateCase(
  repo: Repo,
  { kind, ...records }: GateRecords,
  terms: GateTerms,
): Promise<GateCase> {
  const { head: asked = "HEAD", base, policy, trustsRecordedCaps } = terms;
  const [commits, target] = await Promise.all([
    findCommits(repo, [...records.rounds.flatMap(({ round }) => [round.base, round.head]), asked]),
    findTargetBranch(repo, base),
  ]);
  // A commit id that is not here is a fact about the repository, and blocks. Anything else is a typing mistake.
  const head =
    commits.get(asked)?.id ??
    (/^[0-9a-f]{40,64}$/.test(asked) ? undefined : (await resolveCommit(repo, asked, "The expected head")).id);
  const fork = head ? await findForkOn(repo, head, target) : undefined;
  const fit = await findFit(repo, { kind, ...records }, { head, fork, policy });
  const [fixesInHead, notReviewed] = await Promise.all([
    head ? findFixesInHead(repo, records.rounds, fit, head) : new Set<string>(),
    fit.kind === "skipped" ? asOmissions(fit.paths) : findNotReviewed(repo, fit.chain?.steps ?? records.rounds),
  ]);
  return {
    ...records,
    scope: { kind, start: startOf(fork) },
    fit,
    head: head ?? asked,
    existingCommits: new Set([...commits.values()].map(({ id }) => id)),
    fixesInHead,
    notReviewed,
    policy,
    trustsRecordedCaps,
  };
}

export async function findGrowth(
  repo: Repo,
  rounds: readonly RecordedRound[],
  existingCommits: ReadonlySet<string>,
): Promise<Gate["growth"]> {
  const fixes = uniqueBy(
    rounds.filter(({ round }) => round.stage === "fixes" && !round.carried_from),
    ({ round }) => `${round.base} ${round.head}`,
  );
  const measured = [];
  for (const { folder, round } of fixes) {
    const { base, head } = round;
    // The original spar does not record the counts, so for its rounds git is asked while it still has the commits.
    const canAskGit = !round.added_lines && existingCommits.has(base) && existingCommits.has(head);
    const added = canAskGit
      ? countAddedLines(await listChanges(repo, round), round.config.check_paths)
      : round.added_lines;
    if (added) measured.push({ path: folder, base, head, check: added.check, other: added.other });
  }
  return totalGrowth(measured);
}

function startOf(fork: ForkPoint | undefined): Start {
  if (fork && "problem" in fork) return { problem: `${fork.problem.message} ${fork.problem.hint}` };
  return !fork || fork.isOnBranch ? "anywhere" : fork;
}
