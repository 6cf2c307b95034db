import { Refusal } from "../support/errors.ts";
import { type ChangedFile, listChangedFiles } from "./file-versions.ts";
import type { Repo } from "./repository.ts";
import { git, gitBytes } from "./runner.ts";
import { stageFiles } from "./snapshot.ts";
import { applyTree } from "./task-worktrees.ts";

const MAX_TRIES = 5;

/** Gets each file that is about to be replaced or deleted. Its `after` is the version on disk, which git has stored. */
export type BeforeRemoval = (files: readonly ChangedFile[]) => Promise<void>;

/**
 * Makes the tracked files within `pathspec` what they are in `source`, and deletes the untracked `newFiles`.
 * `git restore` would also overwrite what someone has saved a moment ago. This touches only what `beforeRemoval` has seen.
 */
export async function putBack(
  repo: Repo,
  { source, pathspec, newFiles = [] }: { source: string; pathspec: readonly string[]; newFiles?: readonly string[] },
  beforeRemoval?: BeforeRemoval,
): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    // What was staged or committed since `source` is untracked again.
    await git(repo, ["reset", "--quiet", source, ...pathspec]);
    const files = [...(await listInTheWay(repo, pathspec)), ...newFiles];
    if (files.length === 0) return;
    const wanted = await git(repo, ["write-tree"]);
    await stageFiles(repo, files);
    const found = await git(repo, ["write-tree"]);
    await beforeRemoval?.(await listChangedFiles(repo, { base: wanted, head: found }));
    if (await applyTree(repo, { tree: found }, wanted)) return;
  }
  throw new Refusal("The files could not be put back, because they keep changing or something is in their way.", {
    hint: 'See "git status", and stop whatever writes to them.',
  });
}

/** The tracked files that differ from the index, and untracked ones that have taken the place of such a file. */
async function listInTheWay(repo: Repo, pathspec: readonly string[]): Promise<string[]> {
  const listing = await gitBytes(repo, ["ls-files", "-z", "--modified", "--killed", ...pathspec]);
  return listing.toString("latin1").split("\0").filter(Boolean);
}
