import type { JeffyMemory, MetricsLine } from "../../formats/schemas/jeffy.ts";
import { type Commit, listSubjects } from "../../git/commits.ts";
import { type FileVersion, listChangedFiles } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { commitSnapshot, treeWithVersions } from "../../git/snapshot.ts";

interface SortedCommit {
  id: string;
  subject: string;
  needsReview: boolean;
}

// Not anchored, because a commit hook may add to a subject.
const CHECKPOINT = /jeffy: iter \d+\/\d+ /;
const PASS = /jeffy: iter \d+\/\d+ EVALUATOR done/;

/**
 * `base` with what the user has committed between launches, so that a diff from it shows jeffy's work alone. A file that
 * jeffy changed first keeps its old version. `lines` are the metrics since `base`.
 */
export async function withUsersCommits(
  repo: Repo,
  base: Commit,
  lines: readonly MetricsLine[],
  { base_head: runBase, launched }: JeffyMemory,
): Promise<Commit> {
  const recorded = lines.flatMap(({ base_head, launch_heads = [] }) => [base_head, ...launch_heads]);
  const runStarts = new Set([...recorded, runBase, ...(launched?.heads ?? [])]);
  if (runStarts.size === 1 && runStarts.has(base.id)) return base;
  const commits = sortCommits(await listSubjects(repo, { base: base.id, head: "HEAD" }), runStarts);
  if (commits.every(({ needsReview }) => needsReview) || !showsEveryChange(commits, lines)) return base;
  const changedByJeffy = new Set<string>();
  const versions = new Map<string, FileVersion>();
  let from = base.id;
  for (const { id, needsReview } of commits.filter((each, at) => each.needsReview !== commits[at + 1]?.needsReview)) {
    for (const { rawPath, after } of await listChangedFiles(repo, { base: from, head: id })) {
      if (needsReview) changedByJeffy.add(rawPath);
      else if (!changedByJeffy.has(rawPath)) versions.set(rawPath, after);
    }
    from = id;
  }
  const files = [...versions].map(([rawPath, version]) => ({ rawPath, version }));
  return commitSnapshot(repo, await treeWithVersions(repo, base.tree, files));
}

/** Oldest first. The user's are those between a checkpoint and a launch: one inside a run may be the agent's. */
function sortCommits(
  newestFirst: readonly Omit<SortedCommit, "needsReview">[],
  runStarts: ReadonlySet<string | undefined>,
): SortedCommit[] {
  let [isInRun, isPassed] = [true, false];
  return newestFirst
    .map(({ id, subject }) => {
      isInRun = CHECKPOINT.test(subject) || (isInRun && !runStarts.has(id));
      // After a rebase, copies of commits that were passed are in the range too.
      isPassed ||= PASS.test(subject);
      return { id, subject, needsReview: isInRun && !isPassed };
    })
    .reverse();
}

/** False once checkpoints were squashed or reworded, after which jeffy's work would pass for the user's. */
function showsEveryChange(commits: readonly SortedCommit[], lines: readonly MetricsLine[]): boolean {
  return lines
    .filter(({ product, product_before }) => product !== product_before)
    .every(({ iteration, budget, item }) =>
      commits.some(
        ({ subject, needsReview }) => needsReview && subject.includes(`iter ${iteration}/${budget} ${item} `),
      ),
    );
}
