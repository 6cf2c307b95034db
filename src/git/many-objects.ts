// Questions about any number of objects, each answered by one git process.

import { unique } from "../support/collections.ts";
import { readBlobs } from "./blobs.ts";
import type { Repo } from "./repository.ts";
import { git } from "./runner.ts";
import { kindOfMode, type TreeEntry } from "./trees.ts";

export interface ObjectInfo {
  id: string;
  type: string;
  size: number;
}

export interface FolderEntry extends Pick<TreeEntry, "path" | "id"> {
  kind: TreeEntry["kind"] | "folder";
}

/** By name, which is an id with or without a suffix such as `^{tree}`. What the repository lacks is left out. */
export async function describeObjects(repo: Repo, names: readonly string[]): Promise<Map<string, ObjectInfo>> {
  const asked = unique(names);
  if (asked.length === 0) return new Map();
  const answers = await git(repo, ["cat-file", "--batch-check", "--buffer"], { input: `${asked.join("\n")}\n` });
  return new Map(
    answers.split("\n").flatMap((line, index) => {
      const [id = "", type = "", size] = line.split(" ");
      return size === undefined ? [] : [[asked[index] ?? "", { id, type, size: Number(size) }]];
    }),
  );
}

/** What lies directly in each tree, by its id. What is missing, or is no tree, is left out. */
export async function listFolders(repo: Repo, ids: readonly string[]): Promise<Map<string, FolderEntry[]>> {
  const found = [...(await describeObjects(repo, ids))].filter(([, { type }]) => type === "tree");
  const contents = await readBlobs(
    repo,
    found.map(([, { id }]) => id),
    "tree",
  );
  return new Map(
    found.map(([name, { id }], index) => [name, parseTree(contents[index] ?? Buffer.of(), id.length / 2)]),
  );
}

/** `git ls-tree` takes one tree at a time. In the stored form each entry is a mode, a space, a name, a NUL and an id. */
function parseTree(content: Buffer, idBytes: number): FolderEntry[] {
  const entries: FolderEntry[] = [];
  for (let at = 0, end = content.indexOf(0); end !== -1; end = content.indexOf(0, at)) {
    const [mode = "", ...words] = content.toString("utf8", at, end).split(" ");
    at = end + 1 + idBytes;
    const kind = /^0?40000$/.test(mode) ? "folder" : kindOfMode(mode);
    entries.push({ path: words.join(" "), kind, id: content.toString("hex", end + 1, at) });
  }
  return entries;
}
