import path from "node:path";
import { readBlobs } from "../git/blobs.ts";
import type { Repo } from "../git/repository.ts";
import { listTree } from "../git/trees.ts";
import { Refusal } from "../support/errors.ts";
import { isInside, resolveSymlinks, statIfExists } from "../support/files.ts";
import { readUserFile, refuseOversized, type TextFileOptions } from "../support/text-file.ts";

const MAX_SYMLINK_HOPS = 8;

export interface ProjectFile {
  /** The repository path, with symlinks resolved. */
  name: string;
  bytes: Buffer;
}

/** Reads a file by its repository path: undefined if there is none, a refusal if it lies outside the repository. */
export type ReadProjectFile = (file: string, options: TextFileOptions) => Promise<ProjectFile | undefined>;

/** The files of a working tree or of a commit. */
export interface ProjectFiles {
  read: ReadProjectFile;
  /** The paths that git tracks. */
  list(): Promise<string[]>;
}

export function workingTreeFiles(root: string): ReadProjectFile {
  return async (file, options) => {
    const real = resolveSymlinks(path.resolve(root, file));
    const name = insideRepository(root, real, options);
    return statIfExists(real) && { name, bytes: readUserFile(real, options) };
  };
}

export function committedFiles(repo: Repo, commit: string): ReadProjectFile {
  return async (file, options) => {
    let target = path.resolve(repo.root, file);
    for (let hops = 0; hops < MAX_SYMLINK_HOPS; hops++) {
      const name = insideRepository(repo.root, target, options);
      const entry = (await listTree(repo, commit, [name || "."])).find((candidate) => candidate.path === name);
      if (!entry || entry.kind === "submodule") break;
      refuseOversized(entry.size, options);
      const [bytes = Buffer.alloc(0)] = await readBlobs(repo, [entry.id]);
      if (entry.kind !== "symlink") return { name, bytes };
      target = path.resolve(path.dirname(target), bytes.toString());
    }
    return undefined;
  };
}

/** A cloned project must not be able to send the user's own files, or its git credentials, to a provider. */
function insideRepository(root: string, target: string, { label }: TextFileOptions): string {
  const name = path.relative(root, target);
  if (isInside(root, target) && !name.toLowerCase().split("/").includes(".git")) return name;
  throw new Refusal(`${label} lies outside the repository's files.`, { hint: "Name a file inside the repository." });
}
