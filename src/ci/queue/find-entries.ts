import {
  findCommit,
  findMergeBase,
  type LineCommit,
  listCommits,
  listFirstParents,
  listMergeBases,
} from "../../git/commits.ts";
import type { Range } from "../../git/diff.ts";
import { findMergedTree } from "../../git/merge-tree.ts";
import { fetchTip } from "../../git/remote.ts";
import type { Repo } from "../../git/repository.ts";
import type { CheckedPull } from "../action/read-pull.ts";

export interface QueueEntry {
  pull: CheckedPull;
  /**
   * The entry before it, if that has brought some of this pull request's commits. What is left of it is then another
   * change than the one against the branch, and could undo some of them unseen.
   */
  stackedOn?: string;
}

interface TracedQueue {
  /** In the order of the queue. */
  entries: QueueEntry[];
  /** The first commit that no pull request accounts for. Those after it are not looked at. */
  stray?: LineCommit;
}

/**
 * The pull requests that make up a range of a merge queue. One accounts for the next commits only if they end in the
 * very tree that merging its head gives. That holds for merges, squashes and rebases, wherever its lines have moved.
 * `names` are those of the queue's branches, and only say whom to try first.
 */
export async function findQueueEntries(
  repo: Repo,
  range: Range,
  open: readonly CheckedPull[],
  names: readonly string[],
): Promise<TracedQueue> {
  const line = await listFirstParents(repo, range);
  const entries: QueueEntry[] = [];
  for (let next = line[0]; next; next = line[0]) {
    const candidates = likeliestFirst(open, next, names).filter(
      (pull) => !entries.some((entry) => entry.pull === pull),
    );
    const onto = next.parents[0] ?? range.base;
    const found = await findEntry(repo, onto, line, candidates);
    if (!found) return { entries, stray: next };
    const { pull, length } = found;
    const [before, now] = await Promise.all([
      findMergeBase(repo, pull.head, [range.base]),
      listMergeBases(repo, pull.head, onto),
    ]);
    entries.push({ pull, stackedOn: now.some((mergeBase) => mergeBase !== before) ? onto : undefined });
    line.splice(0, length);
  }
  return { entries };
}

function likeliestFirst(open: readonly CheckedPull[], next: LineCommit, names: readonly string[]): CheckedPull[] {
  const rankOf = ({ number, head }: CheckedPull) =>
    2 * Number(names.some((name) => name.includes(`/pr-${number}-`))) +
    Number(next.parents[1] === head || next.subject.endsWith(`(#${number})`));
  return open.toSorted((a, b) => rankOf(b) - rankOf(a));
}

async function findEntry(repo: Repo, onto: string, line: readonly LineCommit[], candidates: readonly CheckedPull[]) {
  const merged = line[0]?.parents.slice(1) ?? [];
  for (const pull of candidates) {
    // A merge also brings history, which has to be the pull request's own.
    if (merged.some((parent) => parent !== pull.head) || !(await fetchHead(repo, pull))) continue;
    const tree = await findMergedTree(repo, onto, pull.head);
    const most = merged.length > 0 ? 1 : await countRebased(repo, { base: onto, head: pull.head }, line);
    const length = line.slice(0, most).findLastIndex((commit) => commit.tree === tree) + 1;
    if (length > 0) return { pull, length };
  }
  return undefined;
}

/** How many commits of the line a rebase of the range can have made: no more than it has, and no merge. */
async function countRebased(repo: Repo, range: Range, line: readonly LineCommit[]): Promise<number> {
  const firstMerge = line.findIndex(({ parents }) => parents.length > 1);
  return (await listCommits(repo, range, firstMerge === -1 ? line.length : firstMerge)).length;
}

/** A checkout lacks the head of a fork, unless the queue has merged it. */
async function fetchHead(repo: Repo, { number, head }: CheckedPull): Promise<boolean> {
  if (await findCommit(repo, head)) return true;
  return (await fetchTip(repo, { remote: "origin", ref: `refs/pull/${number}/head` })) === head;
}
