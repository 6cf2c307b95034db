import fs from "node:fs";
import path from "node:path";
import { withTempFolder } from "../../support/temp-folder.ts";
import { readBlobs } from "../blobs.ts";
import type { ChangedFile } from "../file-versions.ts";
import { joinRawFields } from "../paths.ts";
import type { Repo } from "../repository.ts";
import { gitFailure, tryGit } from "../runner.ts";
import { listTree } from "../trees.ts";

type Named = Pick<ChangedFile, "path" | "rawPath">;

/** The files that the `.gitignore` files of a tree ignore. */
export async function findIgnoredInTree<T extends Named>(repo: Repo, tree: string, files: readonly T[]): Promise<T[]> {
  if (files.length === 0) return [];
  const wanted = new Set(files.flatMap((file) => ruleFilesAbove(file.path)));
  const entries = (await listTree(repo, tree)).filter((entry) => wanted.has(entry.path) && entry.kind !== "submodule");
  const blobs = await readBlobs(
    repo,
    entries.map(({ id }) => id),
  );
  const rules = await withTempFolder((root) => {
    for (const [index, entry] of entries.entries()) {
      fs.mkdirSync(path.join(root, path.dirname(entry.path)), { recursive: true });
      fs.writeFileSync(path.join(root, entry.path), blobs[index] ?? "");
    }
    return findRules({ ...repo, root, env: { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: root } }, files);
  });
  return files.filter((file) => isIgnoring(rules.get(file)));
}

/** The pattern of the working tree that decides about each file, if one does, even if the file is staged. */
export async function findRules<T extends Named>(repo: Repo, files: readonly T[]): Promise<Map<T, string | undefined>> {
  if (files.length === 0) return new Map();
  // "./" keeps a leading colon from being read as pathspec magic.
  const input = joinRawFields(files.map(({ rawPath }) => `./${rawPath}`));
  const args = ["check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"];
  const result = await tryGit(repo, args, { input });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(args, result);
  // Each file gets four fields: the rule's file, its line, its pattern and the path.
  const fields = result.stdout.toString("latin1").split("\0");
  return new Map(files.map((file, index) => [file, fields[index * 4 + 2]]));
}

export function isIgnoring(pattern = ""): boolean {
  return pattern !== "" && !pattern.startsWith("!");
}

export function isRuleFile(file: string): boolean {
  return path.basename(file) === ".gitignore";
}

function ruleFilesAbove(file: string): string[] {
  const folder = path.dirname(file);
  return [path.join(folder, ".gitignore"), ...(folder === "." ? [] : ruleFilesAbove(folder))];
}
