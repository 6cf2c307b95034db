import fs from "node:fs";
import path from "node:path";
import { statIfExists } from "../support/files.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import type { Commit } from "./commits.ts";
import type { FileVersion } from "./file-versions.ts";
import type { Repo } from "./repository.ts";
import { git, gitBytes } from "./runner.ts";

export type SnapshotKind = "staged" | "worktree";

// A fixed author and time give the same content the same commit id, and so the same packet.
const SNAPSHOT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "spar"],
    [`GIT_${role}_EMAIL`, "spar@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

// Otherwise writing the private index would write a shared index into the repository, or run the user's hook.
const PRIVATE_INDEX = ["-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "-c", "core.safecrlf=false"];

/** Stores the index or the working tree as a tree, through a copy of the index. Index, stash and refs do not change. */
export function snapshotTree(repo: Repo, kind: SnapshotKind): Promise<string> {
  return withTempFolder(async (folder) => {
    const index = path.join(folder, "index");
    copyIndex(repo, index);
    const place = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: index } };
    if (kind === "worktree") await stageFiles(place, await listWorkingFiles(place, ["--modified"]), PRIVATE_INDEX);
    return git(place, [...PRIVATE_INDEX, "write-tree", "--missing-ok"]);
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
  const input = Buffer.from(
    files.map(({ rawPath, version }) => `${version || absent}\t${rawPath}\0`).join(""),
    "latin1",
  );
  return withTempFolder(async (folder) => {
    const place = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: path.join(folder, "index") } };
    await git(place, [...PRIVATE_INDEX, "read-tree", "--no-recurse-submodules", tree]);
    await git(place, [...PRIVATE_INDEX, "update-index", "-z", "--index-info"], { input });
    return git(place, [...PRIVATE_INDEX, "write-tree", "--missing-ok"]);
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
  const input = Buffer.from(`${paths.join("\0")}\0`, "latin1");
  await git(repo, [...settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
}
