import { unique } from "../support/collections.ts";
import { withNeutralGit } from "./neutral.ts";
import { splitFields } from "./paths.ts";
import type { Repo } from "./repository.ts";
import { gitBytes, tryGit } from "./runner.ts";

/** Two commit or tree ids. */
export interface Range {
  base: string;
  head: string;
}

/** A changed file as git knows it without comparing lines. */
export interface RawChange {
  /** In the head, or in the base if the file was deleted. */
  path: string;
  /** Differs from `path` for a rename. */
  oldPath: string;
  status: "added" | "deleted" | "modified" | "renamed" | "retyped";
  /** The old and the new mode, then the old and the new object id, with spaces between them. */
  versions: string;
  /** Absent on a side that has no file, or a submodule. */
  oldBlob?: string;
  newBlob?: string;
}

export interface Change extends RawChange {
  content: "text" | "binary" | "submodule";
  addedLines: number;
  deletedLines: number;
}

const DIFF = ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "-l1000", "--no-ext-diff", "--no-textconv"];
const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted", R: "renamed", T: "retyped" };

export async function listChanges(repo: Repo, range: Range): Promise<Change[]> {
  const fields = await listFields(repo, range, ["--numstat"]);
  const { changes, end } = parseRawChanges(fields);
  // The line counts follow in the same order, and those of a rename repeat its two paths.
  let at = end;
  return changes.map((change) => {
    const [added, deleted] = (fields[at] ?? "").split("\t");
    at += change.status === "renamed" ? 3 : 1;
    const isSubmodule = !(change.status === "deleted" ? change.oldBlob : change.newBlob);
    const content = isSubmodule ? "submodule" : added === "-" ? "binary" : "text";
    return { ...change, content, addedLines: Number(added) || 0, deletedLines: Number(deleted) || 0 };
  });
}

/** Much quicker than `listChanges`, because content is read only to find renames. */
export async function listRawChanges(repo: Repo, range: Range): Promise<RawChange[]> {
  return parseRawChanges(await listFields(repo, range, [])).changes;
}

/** Both names of a renamed file count. */
export function touchedPaths(changes: readonly Pick<RawChange, "path" | "oldPath">[]): string[] {
  return unique(changes.flatMap(({ path, oldPath }) => [path, oldPath]));
}

function listFields(repo: Repo, { base, head }: Range, flags: readonly string[]): Promise<string[]> {
  const args = [...DIFF, "--raw", ...flags, "-z", base, head, "--"];
  return withNeutralGit(repo, head, async (neutral) => {
    const attempt = await tryGit(neutral, args);
    if (attempt.exitCode === 0) return splitFields(attempt.stdout);
    // A partial clone fetches content on demand, which takes its own configuration.
    await gitBytes(repo, args);
    return splitFields(await gitBytes(neutral, args));
  });
}

/** Streams the patch, whose files come in the order of `listChanges`. Call that first. */
export async function streamPatch(repo: Repo, { base, head }: Range, onOutput: (chunk: Buffer) => void): Promise<void> {
  const args = [...DIFF, "--patch", "--full-index", base, head, "--"];
  await withNeutralGit(repo, head, (neutral) => gitBytes(neutral, args, { onOutput }));
}

/** Each record is `:modes ids status`, then one or two paths. `end` is the first field after them. */
function parseRawChanges(fields: readonly string[]): { changes: RawChange[]; end: number } {
  let at = 0;
  const take = () => fields[at++] ?? "";
  const changes = [];
  while (fields[at]?.startsWith(":")) {
    const record = take().slice(1);
    const [oldMode, newMode, oldId, newId, letters = ""] = record.split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const oldPath = take();
    const versions = record.slice(0, record.lastIndexOf(" "));
    const [oldBlob, newBlob] = [blobOf(oldMode, oldId), blobOf(newMode, newId)];
    changes.push({ oldPath, path: status === "renamed" ? take() : oldPath, status, versions, oldBlob, newBlob });
  }
  return { changes, end: at };
}

function blobOf(mode: string | undefined, id: string | undefined): string | undefined {
  return mode === "000000" || mode === "160000" ? undefined : id;
}
