import type { Repo } from "./repository.ts";
import { askGit, git } from "./runner.ts";

// A note is a key in a branch's section of git's configuration, so git renames and deletes it with the branch.

export async function writeBranchNote(repo: Repo, branch: string, key: string, value: string): Promise<void> {
  await git(repo, ["config", "--local", `branch.${branch}.${key}`, value]);
}

/** The oldest first. `key` is of lower-case letters and hyphens. */
export async function listBranchNotes(repo: Repo, key: string): Promise<{ branch: string; value: string }[]> {
  const output = await askGit(repo, ["config", "--local", "--null", "--get-regexp", `^branch\\..*\\.${key}$`]);
  const notes = (output ?? "").matchAll(/branch\.([^\n]+)\.[^.\n]+\n([^\0]*)\0/g);
  return [...notes].map(([, branch = "", value = ""]) => ({ branch, value }));
}
