import type { Finding } from "../../formats/schemas/findings.ts";
import type { Code } from "../../formats/schemas/report.ts";
import { readBlobs } from "../../git/blobs.ts";
import { findCommit } from "../../git/commits.ts";
import { listChanges, type Range } from "../../git/diff.ts";
import { listEdits } from "../../git/edits.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree, type TreeEntry } from "../../git/trees.ts";
import { type LineRange, placeOf, type Side } from "../../ledger/reference.ts";
import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import { Refusal } from "../../support/errors.ts";
import { MEGABYTE, shortId } from "../../support/wording.ts";
import { cutExcerpt, type DiffLine, followLines, interleave, isAmong, splitLines } from "../excerpt.ts";

const MAX_FILE_BYTES = 2 * MEGABYTE;

export type CodeFinder = (round: Range, finding: Pick<Finding, "path" | "location">) => Promise<Code>;

/** Finds the code that findings point at. It asks git, because shared rounds come without their packets. */
export function createCodeFinder(repo: Repo, head: string): CodeFinder {
  const filesOf = remember(async (commit: string) => {
    const tree = (await findCommit(repo, commit)) && (await listTree(repo, commit));
    return tree && new Map(tree.filter(({ kind }) => kind !== "submodule").map((entry) => [entry.path, entry]));
  });
  const renamesOf = remember(async (base: string, tip: string) =>
    (await listChanges(repo, { base, head: tip })).filter(({ status }) => status === "renamed"),
  );
  const editsOf = remember((older: string, newer: string) => listEdits(repo, older, newer));
  const diffOf = remember((older?: TreeEntry, newer?: TreeEntry) => readDiff(repo, older, newer));

  /** `file` is the cited one, if the round's head is here and has it. */
  async function findInHead(path: string, file?: TreeEntry, lines?: LineRange): Promise<Code["in_head"]> {
    const now = (await filesOf(head))?.get(path);
    return now && { path, lines: file && lines && followLines(lines, await editsOf(file.id, now.id)) };
  }

  const find: CodeFinder = async (round, { path, location }) => {
    if (path === "") return withoutExcerpt("The location names no file.");
    const [before, after] = await Promise.all([filesOf(round.base), filesOf(round.head)]);
    if (!before || !after) {
      const gone = shortId(after ? round.base : round.head);
      return withoutExcerpt(`The commit ${gone} is not in this repository.`, await findInHead(path));
    }
    const { side: named, lines } = placeOf(location);
    const side: Side = named ?? (after.has(path) ? "head" : "base");
    if (!(side === "head" ? after : before).has(path)) return withoutExcerpt("The location is a folder or a document.");
    const renames = before.has(path) && after.has(path) ? [] : await renamesOf(round.base, round.head);
    const rename = renames.find((each) => (side === "head" ? each.path : each.oldPath) === path);
    const file = after.get(rename?.path ?? path);
    const diff = await diffOf(before.get(rename?.oldPath ?? path), file);
    const excerpt = cutExcerpt(diff ?? [], side, lines);
    const cited = (diff ?? []).filter((line) => isAmong(line, side, lines));
    const inHead = await findInHead(file?.path ?? path, file, headLinesOf(cited));
    const cut = cited.length - excerpt.filter((line) => line.cited).length;
    if (excerpt.length > 0) return { excerpt, cited_lines_cut: cut || undefined, in_head: inHead };
    const why = lines ? `The file has no line ${lines.from}.` : "No line is named, and none of the file changed.";
    return withoutExcerpt(diff ? why : "The file is binary or too large to show.", inHead);
  };

  return (round, finding) =>
    find(round, finding).catch((error) => {
      // A partial clone may be unable to fetch the content. The finding is worth showing without it.
      if (error instanceof Refusal) return withoutExcerpt("git cannot read the file in this repository.");
      throw error;
    });
}

function withoutExcerpt(why: string, inHead?: Code["in_head"]): Code {
  return { excerpt: [], no_excerpt: why, in_head: inHead };
}

/** Those of the cited lines that exist in the round's head. */
function headLinesOf(cited: readonly DiffLine[]): LineRange | undefined {
  const kept = cited.filter(({ head }) => head);
  const [from, to] = [kept[0]?.head, kept.at(-1)?.head];
  return from && to ? { from, to } : undefined;
}

async function readDiff(repo: Repo, older?: TreeEntry, newer?: TreeEntry): Promise<DiffLine[] | undefined> {
  const entries = [older, newer].filter((entry) => entry !== undefined);
  if (entries.some(({ size }) => size > MAX_FILE_BYTES)) return undefined;
  const ids = entries.map(({ id }) => id);
  const blobs = await readBlobs(repo, ids);
  if (blobs.some((blob) => blob.includes(0))) return undefined;
  // Whole files are masked, because a few lines cut out of a private key cannot be recognised.
  const scanner = await loadCredentialScanner();
  const base = older ? splitLines(scanner.mask(String(blobs[0]), older.path)) : [];
  const head = newer ? splitLines(scanner.mask(String(blobs.at(-1)), newer.path)) : [];
  const whole = { oldStart: 0, oldCount: base.length, newStart: 0, newCount: head.length };
  return interleave(base, head, older && newer ? await listEdits(repo, older.id, newer.id) : [whole]);
}

function remember<Args extends unknown[], T>(compute: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (...args) => {
    const key = JSON.stringify(args);
    const value = known.get(key) ?? compute(...args);
    known.set(key, value);
    return value;
  };
}
