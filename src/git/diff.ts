import fs from "node:fs";
import path from "node:path";
import { withoutGitVariables } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { splitFields } from "./paths.ts";
import type { Repo } from "./repository.ts";
import { type GitPlace, gitBytes, tryGit } from "./runner.ts";

/** Two commit or tree ids. */
export interface Range {
  base: string;
  head: string;
}

export interface Change {
  /** In the head, or in the base if the file was deleted. */
  path: string;
  /** Differs from `path` for a rename. */
  oldPath: string;
  status: "added" | "deleted" | "modified" | "renamed" | "retyped";
  content: "text" | "binary" | "submodule";
  addedLines: number;
  deletedLines: number;
}

const DIFF = ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "-l1000", "--no-ext-diff", "--no-textconv"];
const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted", R: "renamed", T: "retyped" };

export function listChanges(repo: Repo, { base, head }: Range): Promise<Change[]> {
  const args = [...DIFF, "--raw", "--numstat", "-z", base, head, "--"];
  return withNeutralGit(repo, head, async (neutral) => {
    const attempt = await tryGit(neutral, args);
    if (attempt.exitCode === 0) return parseChanges(splitFields(attempt.stdout));
    // A partial clone fetches content on demand, which takes its own configuration.
    await gitBytes(repo, args);
    return parseChanges(splitFields(await gitBytes(neutral, args)));
  });
}

/** Streams the patch, whose files come in the order of `listChanges`. Call that first. */
export async function streamPatch(repo: Repo, { base, head }: Range, onOutput: (chunk: Buffer) => void): Promise<void> {
  const args = [...DIFF, "--patch", "--full-index", base, head, "--"];
  await withNeutralGit(repo, head, (neutral) => gitBytes(neutral, args, { onOutput }));
}

/**
 * No flag makes git ignore attributes, and `*.js -diff` would hide a change. So diffs run in an empty repository that
 * borrows only the objects, where no attribute or setting of the project, the user or the system exists.
 */
function withNeutralGit<T>(repo: Repo, anyId: string, use: (neutral: GitPlace) => Promise<T>): Promise<T> {
  return withTempFolder((root) => {
    const format = anyId.length === 64 ? "repositoryformatversion=1\n[extensions]\nobjectformat=sha256\n" : "";
    fs.mkdirSync(path.join(root, "refs"));
    fs.writeFileSync(path.join(root, "HEAD"), "ref: refs/heads/none\n");
    fs.writeFileSync(path.join(root, "config"), `[core]\nbare=true\nattributesFile=/dev/null\n${format}`);
    const env = {
      ...withoutGitVariables(repo.env),
      GIT_DIR: root,
      GIT_OBJECT_DIRECTORY: repo.env.GIT_OBJECT_DIRECTORY ?? path.join(repo.commonDir, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: repo.env.GIT_ALTERNATE_OBJECT_DIRECTORIES,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
    };
    return use({ ...repo, root, env });
  });
}

/** First come the raw records (`:modes ids status`, then one or two paths), then the line counts in the same order. */
function parseChanges(fields: readonly string[]): Change[] {
  let at = 0;
  const take = () => fields[at++] ?? "";
  const records = [];
  while (fields[at]?.startsWith(":")) {
    const [oldMode, newMode, , , letters = ""] = take().slice(1).split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const oldPath = take();
    const isSubmodule = (status === "deleted" ? oldMode : newMode) === "160000";
    records.push({ oldPath, path: status === "renamed" ? take() : oldPath, status, isSubmodule });
  }
  return records.map(({ isSubmodule, ...record }) => {
    const [added, deleted] = take().split("\t");
    if (record.status === "renamed") at += 2;
    const content = isSubmodule ? "submodule" : added === "-" ? "binary" : "text";
    return { ...record, content, addedLines: Number(added) || 0, deletedLines: Number(deleted) || 0 };
  });
}
