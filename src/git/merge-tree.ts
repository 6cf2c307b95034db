import { withNeutralGit } from "./neutral.ts";
import type { Repo } from "./repository.ts";
import { tryGit } from "./runner.ts";

/** The tree that merging two commits gives, whatever merge drivers the project names. Undefined if they do not merge cleanly. */
export function findMergedTree(repo: Repo, ours: string, theirs: string): Promise<string | undefined> {
  return withNeutralGit(repo, ours, async (neutral) => {
    const { exitCode, stdout } = await tryGit(neutral, ["merge-tree", "--write-tree", "--no-messages", ours, theirs]);
    return exitCode === 0 ? stdout.toString().trim() : undefined;
  });
}
