import fs from "node:fs";
import path from "node:path";
import { findCommit } from "./commits.ts";
import { splitFields } from "./paths.ts";
import { PRIVATE_INDEX } from "./private-index.ts";
import { findRepository, type Repo } from "./repository.ts";
import { configFlags, git, gitBytes } from "./runner.ts";
import { listTree, type TreeEntry } from "./trees.ts";

// A proof needs all files, whatever the user's own checkout leaves out or has cached.
const WHOLE_CHECKOUT = configFlags("core.sparseCheckout=false", "index.sparse=false", "core.untrackedCache=false");
const ISOLATED = [...PRIVATE_INDEX, ...WHOLE_CHECKOUT];

const MODES = { file: "100644", executable: "100755", symlink: "120000", submodule: "160000" };

/** Files to lay over a commit, and files to take away from it. */
export interface Overlay {
  put: readonly TreeEntry[];
  remove: readonly TreeEntry[];
}

/**
 * Checks a commit out into a new repository that borrows only the objects. Unlike a worktree it leaves no trace in the
 * user's repository, and git commands in it cannot move the user's refs. The user's filters, such as LFS, do apply.
 */
export async function checkOutElsewhere(repo: Repo, commit: string, folder: string, overlay?: Overlay): Promise<void> {
  const gitDir = await makeBorrowingRepository(repo, commit, folder);
  const env = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: path.join(gitDir, "index") };
  const run = (args: string[], input?: string) =>
    git({ ...repo, root: folder }, [...ISOLATED, ...args], { env, input });
  await run(["read-tree", "--no-recurse-submodules", commit]);
  const entries = [
    ...(overlay?.remove ?? []).map(({ id, path }) => `0 ${id}\t${path}\0`),
    ...(overlay?.put ?? []).map(({ kind, id, path }) => `${MODES[kind]} ${id}\t${path}\0`),
  ];
  if (entries.length > 0) await run(["update-index", "--replace", "-z", "--index-info"], entries.join(""));
  await run(["checkout-index", "--all", "--index"]);
  await checkOutSubmodules(repo, commit, folder);
}

/** What git ignores in the working tree. A folder that is ignored whole is one entry. */
export async function listIgnored(repo: Repo): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  return splitFields(await gitBytes(repo, args)).map((name) => name.replace(/\/$/, ""));
}

async function makeBorrowingRepository(repo: Repo, commit: string, folder: string): Promise<string> {
  const gitDir = path.join(folder, ".git");
  const format = commit.length === 64 ? "sha256" : "sha1";
  fs.mkdirSync(folder, { recursive: true });
  await git({ ...repo, root: folder }, ["init", "--quiet", "--template=", `--object-format=${format}`]);
  fs.writeFileSync(path.join(gitDir, "objects/info/alternates"), `${path.join(repo.commonDir, "objects")}\n`);
  if (repo.isShallow) fs.copyFileSync(path.join(repo.commonDir, "shallow"), path.join(gitDir, "shallow"));
  await git({ ...repo, root: folder }, [...ISOLATED, "update-ref", "--no-deref", "HEAD", commit]);
  return gitDir;
}

/** Those that the user has checked out. Nothing is fetched. */
export async function checkOutSubmodules(repo: Repo, commit: string, folder: string): Promise<void> {
  for (const { path: name, id } of (await listTree(repo, commit)).filter(({ kind }) => kind === "submodule")) {
    const submodule = await findRepository({ ...repo, cwd: repo.root }, name);
    if ("root" in submodule && submodule.root !== repo.root && (await findCommit(submodule, id)))
      await checkOutElsewhere(submodule, id, path.join(folder, name));
  }
}
