import fs from "node:fs";
import path from "node:path";
import { withTempFolder } from "../../support/temp-folder.ts";
import { readBlobs } from "../blobs.ts";
import type { ChangedFile } from "../file-versions.ts";
import { joinRawFields } from "../paths.ts";
import type { Repo } from "../repository.ts";
import { gitFailure, tryGit } from "../runner.ts";
import { listTree } from "../trees.ts";

/** The files that the `.gitignore` files of a tree ignore. */
export async function findIgnoredInTree(
  repo: Repo,
  tree: string,
  files: readonly ChangedFile[],
): Promise<ChangedFile[]> {
  if (files.length === 0) return [];
  const wanted = new Set(files.flatMap((file) => ruleFilesAbove(file.path)));
  const entries = (await listTree(repo, tree)).filter((entry) => wanted.has(entry.path) && entry.kind !== "submodule");
  const blobs = await readBlobs(
    repo,
    entries.map(({ id }) => id),
  );
  return withTempFolder((root) => {
    for (const [index, entry] of entries.entries()) {
      fs.mkdirSync(path.join(root, path.dirname(entry.path)), { recursive: true });
      fs.writeFileSync(path.join(root, entry.path), blobs[index] ?? "");
    }
    return findIgnored({ ...repo, root, env: { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: root } }, files);
  });
}

/** The files that the working tree's rules ignore, even if they are staged. */
export async function findIgnored(repo: Repo, files: readonly ChangedFile[]): Promise<ChangedFile[]> {
  if (files.length === 0) return [];
  // "./" keeps a leading colon from being read as pathspec magic.
  const spell = ({ rawPath }: ChangedFile) => `./${rawPath}`;
  const args = ["check-ignore", "--no-index", "-z", "--stdin"];
  const result = await tryGit(repo, args, { input: joinRawFields(files.map(spell)) });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(args, result);
  const ignored = new Set(result.stdout.toString("latin1").split("\0"));
  return files.filter((file) => ignored.has(spell(file)));
}

function ruleFilesAbove(file: string): string[] {
  const folder = path.dirname(file);
  return [path.join(folder, ".gitignore"), ...(folder === "." ? [] : ruleFilesAbove(folder))];
}
