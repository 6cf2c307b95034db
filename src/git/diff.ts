import { withNeutralGit } from "./neutral.ts";
import { splitFields } from "./paths.ts";
import type { Repo } from "./repository.ts";
import { gitBytes, tryGit } from "./runner.ts";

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
  /** Absent on a side that has no file, or a submodule. */
  oldBlob?: string;
  newBlob?: string;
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

/** First come the raw records (`:modes ids status`, then one or two paths), then the line counts in the same order. */
function parseChanges(fields: readonly string[]): Change[] {
  let at = 0;
  const take = () => fields[at++] ?? "";
  const records = [];
  while (fields[at]?.startsWith(":")) {
    const [oldMode, newMode, oldId, newId, letters = ""] = take().slice(1).split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const oldPath = take();
    const isSubmodule = (status === "deleted" ? oldMode : newMode) === "160000";
    const [oldBlob, newBlob] = [blobOf(oldMode, oldId), blobOf(newMode, newId)];
    records.push({ oldPath, path: status === "renamed" ? take() : oldPath, status, oldBlob, newBlob, isSubmodule });
  }
  return records.map(({ isSubmodule, ...record }) => {
    const [added, deleted] = take().split("\t");
    if (record.status === "renamed") at += 2;
    const content = isSubmodule ? "submodule" : added === "-" ? "binary" : "text";
    return { ...record, content, addedLines: Number(added) || 0, deletedLines: Number(deleted) || 0 };
  });
}

function blobOf(mode: string | undefined, id: string | undefined): string | undefined {
  return mode === "000000" || mode === "160000" ? undefined : id;
}
