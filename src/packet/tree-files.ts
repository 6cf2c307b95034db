import path from "node:path";
import { readBlobs } from "../git/blobs.ts";
import type { Repo } from "../git/repository.ts";
import type { TreeEntry } from "../git/trees.ts";

const MAX_SYMLINK_HOPS = 8;

/** The files of a tree that has been listed. Nothing outside it can be reached, whatever its links say. */
export interface TreeFiles {
  /** The regular file that a path leads to, through links to files and to folders. */
  find(file: string): Promise<TreeEntry | undefined>;
  read(entry: TreeEntry): Promise<Buffer>;
}

export function treeFiles(repo: Repo, entries: readonly TreeEntry[]): TreeFiles {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const read = async ({ id }: TreeEntry) => Buffer.concat(await readBlobs(repo, [id]));
  async function find(file: string, hops = 0): Promise<TreeEntry | undefined> {
    const names = path.posix.normalize(file).split("/");
    for (let depth = 1; depth <= names.length && hops <= MAX_SYMLINK_HOPS; depth++) {
      const entry = byPath.get(names.slice(0, depth).join("/"));
      if (!entry) continue;
      if (entry.kind !== "symlink") return depth === names.length && entry.kind !== "submodule" ? entry : undefined;
      const target = (await read(entry)).toString();
      if (path.posix.isAbsolute(target)) return undefined;
      return find(path.posix.join(path.posix.dirname(entry.path), target, ...names.slice(depth)), hops + 1);
    }
    return undefined;
  }
  return { find, read };
}
