import fs from "node:fs";
import path from "node:path";
import { removeTree } from "../support/files.ts";
import type { Commit } from "./commits.ts";
import { openRepository, type Repo } from "./repository.ts";
import { git, gitFailure, tryGit } from "./runner.ts";
import { commitSnapshot } from "./snapshot.ts";

// Work that is done side by side and brought together again, with no branch or commit that the user would see.

/** A detached checkout of `commit` in `folder`. One that is there already is kept, with the work in it. */
export async function openTaskWorktree(repo: Repo, folder: string, commit: string): Promise<Repo> {
  // --force, because git still lists a worktree whose folder went with the temporary files.

  if (!fs.existsSync(path.join(folder, ".git"))) {
    await git(repo, ["worktree", "add", "--quiet", "--force", "--detach", folder, commit]).catch((error) => {
      // A later call would take half a checkout for a whole one.
      removeTree(folder);
      throw error;
    });
  }
  return openRepository({ ...repo, cwd: folder });
}

/** git leaves alone a folder that is no worktree of this repository. */
export async function removeTaskWorktree(repo: Repo, folder: string): Promise<void> {
  await tryGit(repo, ["worktree", "remove", "--force", "--", folder]);
}

/** Merges two trees that both grew from `start`. Undefined if they conflict. */
export async function mergeTrees(repo: Repo, start: Commit, ours: string, theirs: string): Promise<string | undefined> {
  const sides = await Promise.all([ours, theirs].map((tree) => commitSnapshot(repo, tree, start.id)));
  const args = ["merge-tree", "--write-tree", "--no-messages", ...sides.map(({ id }) => id)];
  const result = await tryGit(repo, args);
  if (result.exitCode === 1) return undefined;
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout.toString().trim();
}

/** Brings the files from `start` to `tree`, uncommitted. False, with nothing changed, if that would overwrite an edit. */
export async function applyTree(repo: Repo, start: Pick<Commit, "tree">, tree: string): Promise<boolean> {
  await tryGit(repo, ["update-index", "-q", "--refresh"]);
  return (await tryGit(repo, ["read-tree", "--no-recurse-submodules", "-m", "-u", start.tree, tree])).exitCode === 0;
}

/** Puts a detached worktree on a new branch at the same commit. */
export async function startBranch(repo: Repo, branch: string): Promise<void> {
  await git(repo, ["switch", "--quiet", "--no-track", "--create", branch]);
}

/** git keeps a branch that has commits which HEAD lacks. */
export async function deleteMergedBranch(repo: Repo, branch: string): Promise<void> {
  await tryGit(repo, ["branch", "--delete", "--", branch]);
}
