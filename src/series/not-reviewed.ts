import type { Omission } from "../formats/schemas/round.ts";
import type { Chain } from "../gate/chain.ts";
import { stepsSinceOpening } from "../gate/chain.ts";
import { findCommits } from "../git/commits.ts";
import { listChanges, type Range } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { hasSameStageAndRange, packetKey, type RecordedRound, type StageAndRange } from "../ledger/series.ts";
import type { Diff } from "../packet/diff.ts";
import { carryOmissions } from "../packet/omissions.ts";
import { uniqueBy } from "../support/collections.ts";

/** The changed files that these rounds, in order, have not shown in full, under the paths that they had at the end. */
export async function findNotReviewed(repo: Repo, rounds: readonly RecordedRound[]): Promise<Omission[]> {
  let files: Omission[] = [];
  for (const { round } of uniqueBy(rounds, ({ round }) => packetKey(round))) {
    if (round.stage !== "fixes") files = [];
    // A fixes round of 0.1.0 records only its own omissions, so git has to say where the earlier ones went.
    const changes = !round.not_reviewed && files.length > 0 ? await listChangesIfPresent(repo, round) : [];
    files = [
      ...(round.not_reviewed ?? carryOmissions(files, { changes: changes ?? [], omitted: round.omitted ?? [] })),
    ];
  }
  return files;
}

/** The rounds whose commits a new one builds on: for a fixes round its chain's, and for any other none. */
export function stepsBefore(chain: Chain | undefined, next: StageAndRange): RecordedRound[] {
  const steps = chain && next.stage === "fixes" ? stepsSinceOpening(chain) : [];
  return steps.filter(({ round }) => !hasSameStageAndRange(round, next));
}

/** What is unseen once a new round has shown `diff`. A file that is again as the chain found it drops out. */
export async function notReviewedAfter(
  repo: Repo,
  { steps, leftOutBefore }: { steps: readonly RecordedRound[]; leftOutBefore: readonly Omission[] },
  diff: Diff,
  head: string,
): Promise<Omission[]> {
  const files = carryOmissions(leftOutBefore, diff);
  const start = steps[0]?.round.base;
  const overall = start && files.length > 0 && (await listChangesIfPresent(repo, { base: start, head }));
  if (!overall) return files;
  const oldPaths = new Map(overall.map(({ path, oldPath }) => [path, oldPath]));
  const changedPaths = new Set([...oldPaths].flat());
  const deleted = new Set(diff.changes.filter(({ status }) => status === "deleted").map(({ path }) => path));
  // A deleted file has no present path, so it goes by the one that it had when the chain started.
  const origins = await findOrigins(
    repo,
    steps,
    files.map(({ path }) => path).filter((path) => deleted.has(path)),
  );
  return files.flatMap((file) => {
    const path = origins.get(file.path) ?? file.path;
    const oldPath = oldPaths.get(path);
    return changedPaths.has(path) ? [{ ...file, path, renamed_from: oldPath === path ? undefined : oldPath }] : [];
  });
}

/** Follows paths back through the renames of these rounds. */
async function findOrigins(repo: Repo, steps: readonly RecordedRound[], paths: readonly string[]) {
  const origins = new Map(paths.map((path) => [path, path]));
  for (const { round } of paths.length > 0 ? steps.toReversed() : []) {
    const oldPaths = new Map((await listChangesIfPresent(repo, round))?.map(({ path, oldPath }) => [path, oldPath]));
    for (const [path, origin] of origins) origins.set(path, oldPaths.get(origin) ?? origin);
  }
  return origins;
}

/** Undefined if a commit is gone, which the gate reports by itself. */
async function listChangesIfPresent(repo: Repo, range: Range) {
  const commits = await findCommits(repo, [range.base, range.head]);
  return commits.has(range.base) && commits.has(range.head) ? listChanges(repo, range) : undefined;
}
