import { Refusal } from "../support/errors.ts";
import { findMergeBase, resolveCommit, UNSHALLOW } from "./commits.ts";
import type { Repo } from "./repository.ts";
import { askGit, git } from "./runner.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/** Where a head left the branch that it will be merged into, or why that is not known. */
export type ForkPoint = { branch: string; commit: string; isOnBranch: boolean } | { problem: Refusal };

interface Branch {
  name: string;
  local?: string;
  remote?: string;
}

/** Uses the default branch unless `base` names another. Of its local and remote tips, the nearer one counts. */
export async function findForkPoint(repo: Repo, head: string, base?: string): Promise<ForkPoint> {
  const branch: Branch | undefined =
    base === undefined
      ? await findDefaultBranch(repo)
      : { name: base, local: (await resolveCommit(repo, base, "--base")).id };
  if (!branch) return { problem: noMergeBase(repo, "No default branch, such as main, was found.") };
  const tips = [branch.local, branch.remote].filter((tip) => tip !== undefined);
  const commit = await findMergeBase(repo, head, tips);
  if (!commit) return { problem: noMergeBase(repo, `The head has no merge base with ${branch.name}.`) };
  if (commit !== head) return { branch: branch.name, commit, isOnBranch: false };
  // On the default branch itself, the change is what has not been pushed.
  const pushed = branch.remote && (await findMergeBase(repo, head, [branch.remote]));
  return { branch: branch.name, commit: pushed || head, isOnBranch: true };
}

async function findDefaultBranch(repo: Repo): Promise<Branch | undefined> {
  const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)";
  const lines = (await git(repo, ["for-each-ref", format, "refs/heads", "refs/remotes/origin"])).split("\n");
  const refs = new Map(
    lines.map((line) => line.split("\0")).map(([name, id, target, mark]) => [name, { id, target, mark }]),
  );
  const announced = refs.get("refs/remotes/origin/HEAD")?.target?.replace("refs/remotes/origin/", "");
  // A clone of a working copy takes whichever branch was checked out there for origin/HEAD. A branch that is taken
  // for the default is not checked for coverage, so it gets that role only in a clone that could see the others.
  const isDoubtful = announced && !USUAL_NAMES.includes(announced) && refs.get(`refs/heads/${announced}`)?.mark === "*";
  const names = isDoubtful
    ? [...USUAL_NAMES, (await fetchesAllBranches(repo)) ? announced : undefined]
    : [announced, ...USUAL_NAMES];
  return names
    .filter((name) => name !== undefined)
    .map((name) => ({
      name,
      local: refs.get(`refs/heads/${name}`)?.id,
      remote: refs.get(`refs/remotes/origin/${name}`)?.id,
    }))
    .find(({ local, remote }) => local ?? remote);
}

async function fetchesAllBranches(repo: Repo): Promise<boolean> {
  return (await askGit(repo, ["config", "--get-all", "remote.origin.fetch"]))?.includes("*") ?? false;
}

function noMergeBase(repo: Repo, problem: string): Refusal {
  const hint = repo.isShallow ? UNSHALLOW : "Fetch the branch that the change goes into, or name it with --base.";
  return new Refusal(problem, { hint });
}
