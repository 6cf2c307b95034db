import { listChanges, type Range } from "./diff.ts";
import { type ChangedFile, listChangedFiles } from "./file-versions.ts";
import type { Repo } from "./repository.ts";

export interface FollowedFile extends ChangedFile {
  /** Differs from `path` for a rename. */
  oldPath: string;
}

/** Like `listChangedFiles`, but a rename is one file. */
export async function listFollowedFiles(repo: Repo, range: Range): Promise<FollowedFile[]> {
  const files = await listChangedFiles(repo, range);
  const deleted = new Map(files.filter(({ after }) => after === "").map(({ path, before }) => [path, before]));
  const renames = deleted.size > 0 ? (await listChanges(repo, range)).filter(({ status }) => status === "renamed") : [];
  const oldPaths = new Map(renames.map(({ path, oldPath }) => [path, oldPath]));
  const moved = new Set(oldPaths.values());
  return files
    .filter(({ path }) => !moved.has(path))
    .map((file) => {
      const oldPath = oldPaths.get(file.path) ?? file.path;
      return { ...file, oldPath, before: deleted.get(oldPath) ?? file.before };
    });
}
