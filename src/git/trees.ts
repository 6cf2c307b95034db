import { fetchMissingBlobs } from "./partial-clone.ts";
import { splitFields } from "./paths.ts";
import type { Repo } from "./repository.ts";
import { gitBytes } from "./runner.ts";

export interface TreeEntry {
  path: string;
  kind: EntryKind;
  id: string;
  size: number;
}

type EntryKind = "file" | "executable" | "symlink" | "submodule";

const KINDS: Record<string, EntryKind> = { "100755": "executable", "120000": "symlink", "160000": "submodule" };

const LIST = ["--literal-pathspecs", "ls-tree", "-r", "-l", "-z", "--full-tree"];
const SMALL_LISTING_BYTES = 16_000_000;

/** Everything but folders, at any depth. `paths` narrows it to those exact files. */
export async function listTree(repo: Repo, treeish: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
  // The sizes take the content.
  if (paths.length === 0) await fetchMissingBlobs(repo, [treeish]);
  return parseListing(await gitBytes(repo, [...LIST, treeish, "--", ...paths]));
}

/** Throws `tooMany` as soon as a tree passes `maxEntries`. A few small objects can describe billions of files. */
export async function listTreeUpTo(
  repo: Repo,
  treeish: string,
  maxEntries: number,
  tooMany: Error,
): Promise<TreeEntry[]> {
  const chunks: Buffer[] = [];
  let [entries, bytes] = [0, 0];
  const onOutput = (chunk: Buffer) => {
    for (let at = chunk.indexOf(0); at !== -1; at = chunk.indexOf(0, at + 1)) entries++;
    if (entries > maxEntries) throw tooMany;
    bytes += chunk.length;
    if (bytes <= SMALL_LISTING_BYTES) chunks.push(chunk);
  };
  await gitBytes(repo, [...LIST, treeish], { onOutput });
  // A large listing was only counted, so that a refusal costs no memory.
  return bytes <= SMALL_LISTING_BYTES ? parseListing(Buffer.concat(chunks)) : listTree(repo, treeish);
}

export function kindOfMode(mode: string): EntryKind {
  return KINDS[mode] ?? "file";
}

function parseListing(listing: Buffer): TreeEntry[] {
  return splitFields(listing).map((line) => {
    const tab = line.indexOf("\t");
    const idStart = line.indexOf(" ", 7) + 1;
    const idEnd = line.indexOf(" ", idStart);
    return {
      path: line.slice(tab + 1),
      kind: kindOfMode(line.slice(0, 6)),
      id: line.slice(idStart, idEnd),
      size: Number(line.slice(idEnd, tab)) || 0,
    };
  });
}
