import { Refusal } from "../support/errors.ts";
import { findMergeBase, isAncestor, resolveCommit, UNSHALLOW } from "./commits.ts";
import { findDefaultBranch, type TargetBranch } from "./default-branch.ts";
import type { Repo } from "./repository.ts";

export interface Fork {
  branch: string;
  commit: string;
  isOnBranch: boolean;
  /** The branch as others see it, which is where its policy is read. */
  tip: { name: string; id: string };
}

/** Where a head left the branch that it will be merged into, or why that is not known. */
export type ForkPoint = Fork | { problem: Refusal };

/** Uses the default branch unless `base` names another. Of its local, remote and upstream tips, the nearest counts. */
export async function findForkPoint(repo: Repo, head: string, base?: string): Promise<ForkPoint> {
  return findForkOn(repo, head, await findTargetBranch(repo, base));
}

export async function findTargetBranch(repo: Repo, base?: string): Promise<TargetBranch | undefined> {
  return base === undefined
    ? findDefaultBranch(repo)
    : { name: base, local: (await resolveCommit(repo, base, "--base")).id };
}

export async function findForkOn(repo: Repo, head: string, branch: TargetBranch | undefined): Promise<ForkPoint> {
  if (!branch) return { problem: noMergeBase(repo, "No default branch, such as main, was found.") };
  const tips = [branch.local, branch.remote].filter((tip) => tip !== undefined);
  const commit = await findMergeBase(repo, head, tips);
  if (!commit) return { problem: noMergeBase(repo, `The head has no merge base with ${branch.name}.`) };
  const isOnBranch = commit === head;
  // On the default branch itself, the change is what has not been pushed.
  const pushed = isOnBranch && branch.remote && (await findMergeBase(repo, head, [branch.remote]));
  const tip = { name: (branch.remote && branch.remoteName) || branch.name, id: tips.at(-1) ?? commit };
  const fork = { branch: branch.name, commit: pushed || commit, isOnBranch, tip };
  return (await forkFromUpstream(repo, head, fork, branch)) ?? fork;
}

/**
 * The upstream counts if the fork is merely behind it. It does not for a branch that merges the upstream into work
 * that the upstream lacks, or that has nothing of its own: bringing those commits in is that branch's change.
 */
async function forkFromUpstream(
  repo: Repo,
  head: string,
  fork: Fork,
  { upstream }: TargetBranch,
): Promise<Fork | undefined> {
  if (!upstream) return undefined;
  const commit = await findMergeBase(repo, head, [upstream.tip]);
  if (!commit || commit === head || commit === fork.commit) return undefined;
  const { name, tip: id } = upstream;
  return (await isAncestor(repo, fork.commit, commit))
    ? { ...fork, branch: name, commit, tip: { name, id } }
    : undefined;
}

function noMergeBase(repo: Repo, problem: string): Refusal {
  const hint = repo.isShallow ? UNSHALLOW : "Fetch the branch that the change goes into, or name it with --base.";
  return new Refusal(problem, { hint });
}
