import fs from "node:fs";
import path from "node:path";
import { statIfExists } from "../support/files.ts";
import { sparIdentity } from "./commit-files.ts";
import type { Commit } from "./commits.ts";
import type { FileVersion } from "./file-versions.ts";
import { joinRawFields } from "./paths.ts";
import { PRIVATE_INDEX, writeTreeWith } from "./private-index.ts";
import type { Repo } from "./repository.ts";
import { git, gitBytes } from "./runner.ts";

export type SnapshotKind = "staged" | "worktree";

// A fixed author and time give the same content the same commit id, and so the same packet.
const SNAPSHOT_IDENTITY = sparIdentity({ DATE: "2000-01-01T00:00:00Z" });

/** Stores the index or the working tree as a tree, through a copy of the index. Index, stash and refs do not change. */
export function snapshotTree(repo: Repo, kind: SnapshotKind): Promise<string> {
  return writeTreeWith(repo, async (_, index) => {
    copyIndex(repo, index);
    const place = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: index } };
    if (kind === "worktree") await stageFiles(place, await listWorkingFiles(place, ["--modified"]), PRIVATE_INDEX);
  });
}

/** A commit that no ref points to. */
export async function commitSnapshot(repo: Repo, tree: string, parent?: string): Promise<Commit> {
  const args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", "-m", "spar snapshot"];
  const id = await git(repo, [...args, ...(parent ? ["-p", parent] : []), tree], { env: SNAPSHOT_IDENTITY });
  return { id, tree };
}

/** The tree with some files put at other versions. */
export function treeWithVersions(
  repo: Repo,
  tree: string,
  files: readonly { rawPath: string; version: FileVersion }[],
): Promise<string> {
  const absent = `0 ${"0".repeat(tree.length)}`;
  const entries = files.map(({ rawPath, version }) => `${version || absent}\t${rawPath}`);
  return writeTreeWith(repo, async (run) => {
    await run(["read-tree", "--no-recurse-submodules", tree]);
    await run(["update-index", "-z", "--index-info"], joinRawFields(entries));
  });
}

/** The tree without the given files and folders. */
export function treeWithout(repo: Repo, treeish: string, paths: readonly string[]): Promise<string> {
  return writeTreeWith(repo, async (run) => {
    await run(["read-tree", "--no-sparse-checkout", treeish]);
    await run(["--literal-pathspecs", "rm", "-rfq", "--cached", "--sparse", "--ignore-unmatch", "--", ...paths]);
  });
}

/** What a repository's first commit is compared with. */
export async function emptyCommit(repo: Repo): Promise<Commit> {
  return commitSnapshot(repo, await git(repo, ["mktree"], { input: "" }));
}

function copyIndex(repo: Repo, copy: string): void {
  const index = path.join(repo.gitDir, "index");
  const stats = statIfExists(index);
  if (!stats) return;
  fs.copyFileSync(index, copy);
  // git rereads the files that are as new as the index. A later time on the copy would hide their edits.
  fs.utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** The untracked files that are not ignored, widened or narrowed by `args`. Latin-1 keeps the bytes of any name. */
export async function listWorkingFiles(repo: Repo, args: readonly string[]): Promise<string[]> {
  const listing = await gitBytes(repo, ["ls-files", "-z", "--others", "--exclude-standard", ...args]);
  // A nested repository is listed as "name/". It is not this project's work, and git cannot add one with no commit.
  return listing
    .toString("latin1")
    .split("\0")
    .filter((name) => name !== "" && !name.endsWith("/"));
}

/** Puts files that `listWorkingFiles` has named into the index, as they are on disk. */
export async function stageFiles(
  repo: Repo,
  paths: readonly string[],
  settings: readonly string[] = [],
): Promise<void> {
  if (paths.length === 0) return;
  // Sorted, because a file that has become a folder must be out of the index before that folder's files go in.
  const input = joinRawFields(paths.toSorted());
  await git(repo, [...settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
}
