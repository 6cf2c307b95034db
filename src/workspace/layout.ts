import type { Range } from "../git/diff.ts";
import { fetchMissingBlobs } from "../git/partial-clone.ts";
import type { Repo } from "../git/repository.ts";
import { listTreeUpTo, type TreeEntry } from "../git/trees.ts";
import { sum } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { formatBytes, MEGABYTE, quote } from "../support/wording.ts";

const MAX_FILES = 1_000_000;
const MAX_BYTES = 8000 * MEGABYTE;
// macOS skips these code points when it compares names, so ".g\u200Cit" is ".git" there.
const IGNORABLE = /[\u200C-\u200F\u202A-\u202E\u206A-\u206F\uFEFF]/g;
const UNSAFE_SEGMENT = /(^|\/)(\.{0,2}|\.git)(\/|$)/i;

export interface Trees {
  head: readonly TreeEntry[];
  base: readonly TreeEntry[];
}

/** One stored file. An unchanged file is one of these on both sides, hard-linked. */
export interface WorkspaceFile {
  entry: TreeEntry;
  sides: readonly [keyof Trees, ...(keyof Trees)[]];
}

const BOTH = ["head", "base"] as const;

export async function readTrees(repo: Repo, range: Range): Promise<Trees> {
  await fetchMissingBlobs(repo, [range.head, range.base]);
  const list = (tree: string) => listTreeUpTo(repo, tree, MAX_FILES, tooLarge("too many files"));
  const [head, base] = await Promise.all([list(range.head), list(range.base)]);
  return { head, base };
}

/** The files of `head/` and `base/`. Trees that cannot be written safely are refused. */
export function layOutWorkspace({ head, base }: Trees): WorkspaceFile[] {
  const onlyInBase = new Map(base.map((entry) => [entry.path, entry]));
  const files: WorkspaceFile[] = head.map((entry) => {
    const before = onlyInBase.get(entry.path);
    const isUnchanged = before?.id === entry.id && before.kind === entry.kind && onlyInBase.delete(entry.path);
    return { entry, sides: isUnchanged ? BOTH : ["head"] };
  });
  for (const entry of onlyInBase.values()) files.push({ entry, sides: ["base"] });
  refuseUnsafe(files);
  return files.filter(({ entry }) => entry.kind !== "submodule");
}

/** Pairs of paths that a case-insensitive disk would take for one file. */
export function findCaseCollisions(tree: readonly TreeEntry[]): [string, string][] {
  const seen = new Map<string, string>();
  const collisions: [string, string][] = [];
  for (const { path } of tree) {
    const folded = path.normalize().toLowerCase();
    const other = seen.get(folded);
    if (other === undefined) seen.set(folded, path);
    else collisions.push([other, path]);
  }
  return collisions;
}

function refuseUnsafe(files: readonly WorkspaceFile[]): void {
  const unsafe = files.find(({ entry }) => UNSAFE_SEGMENT.test(entry.path.replace(IGNORABLE, "")));
  if (unsafe) {
    throw new Refusal(`The ${unsafe.sides[0]} commit holds the unsafe path ${quote(unsafe.entry.path)}.`, {
      hint: "git never makes such a commit by itself. Find out where it came from, and do not check it out.",
    });
  }
  const bytes = sum(files.map(({ entry }) => entry.size));
  if (files.length > MAX_FILES || bytes > MAX_BYTES) throw tooLarge(`${files.length} files and ${formatBytes(bytes)}`);
}

function tooLarge(size: string): Refusal {
  return new Refusal(
    `The workspace would hold ${size}. The limit is ${MAX_FILES} files or ${formatBytes(MAX_BYTES)}.`,
    {
      hint: "Move generated or very large files out of git, for instance to Git LFS.",
    },
  );
}
