import type { Finding } from "../../formats/schemas/findings.ts";
import type { Code } from "../../formats/schemas/report.ts";
import type { Round } from "../../formats/schemas/round.ts";
import { readBlobs } from "../../git/blobs.ts";
import { listChanges } from "../../git/diff.ts";
import { listEdits } from "../../git/edits.ts";
import type { Repo } from "../../git/repository.ts";
import { type LineRange, placeOf, type Side } from "../../ledger/reference.ts";
import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import { Refusal } from "../../support/errors.ts";
import { shortId } from "../../support/wording.ts";
import { cutExcerpt, type DiffLine, followLines, interleave, isAmong, splitLines } from "../excerpt.ts";
import { locateLines } from "../moved-lines.ts";
import { remember } from "./remember.ts";
import { MAX_FILE_BYTES } from "./restore-blob.ts";
import { type Branch, createFileFinder, type FileEntry } from "./reviewed-files.ts";

export type CodeFinder = (round: Round, finding: Pick<Finding, "path" | "location">) => Promise<Code>;

/** Finds the code that findings point at. It asks git, because shared rounds come without their packets. */
export function createCodeFinder(repo: Repo, branch: Branch): CodeFinder {
  const { findFile, hasCommit } = createFileFinder(repo, branch);
  const changesOf = remember((base: string, head: string) => listChanges(repo, { base, head }));
  const editsOf = remember((older: string, newer: string) => listEdits(repo, older, newer));
  const linesOf = remember(async (id: string) => splitLines((await readBlobs(repo, [id])).join("")));
  const diffOf = remember((older?: FileEntry, newer?: FileEntry) => readDiff(repo, older, newer));

  /** What the file is called in the round's base and in its head. */
  async function findNames({ base, head, change }: Round, side: Side, path: string) {
    if ((await findFile(base, path)) && (await findFile(head, path))) return { oldPath: path, path };
    const changes =
      (await hasCommit(base)) && (await hasCommit(head))
        ? await changesOf(base, head)
        : (change?.files ?? []).map((file) => ({ path: file.path, oldPath: file.renamed_from ?? file.path }));
    return changes.find((each) => (side === "head" ? each.path : each.oldPath) === path) ?? { oldPath: path, path };
  }

  async function follow(lines: LineRange, then: FileEntry, now: FileEntry): Promise<LineRange | undefined> {
    if (then.id === now.id) return lines;
    const byDiff = followLines(lines, await editsOf(then.id, now.id));
    if (now.size > MAX_FILE_BYTES) return byDiff;
    return locateLines(lines, await linesOf(then.id), await linesOf(now.id), byDiff);
  }

  /** `file` is the cited one, if the round's head has it. */
  async function findInHead(path: string, file?: FileEntry, lines?: LineRange): Promise<Code["in_head"]> {
    const now = await findFile(branch.head, path);
    return now && now !== "lost" ? { path, lines: file && lines && (await follow(lines, file, now)) } : undefined;
  }

  const find: CodeFinder = async (round, { path, location }) => {
    if (path === "") return withoutExcerpt("The location names no file.");
    const { side: named, lines } = placeOf(location);
    const side: Side = named ?? ((await findFile(round.head, path)) ? "head" : "base");
    if (!(await findFile(round[side], path))) return withoutExcerpt("The location is a folder or a document.");
    const names = await findNames(round, side, path);
    const [before, file] = [await findFile(round.base, names.oldPath), await findFile(round.head, names.path)];
    // Lines of the head can be shown without what they replaced.
    const older = before === "lost" && side === "head" && lines ? file : before;
    if (older === "lost" || file === "lost") {
      const gone = shortId(file === "lost" ? round.head : round.base);
      return withoutExcerpt(`The commit ${gone} is not in this repository.`, await findInHead(path));
    }
    const diff = await diffOf(older, file);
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

async function readDiff(repo: Repo, older?: FileEntry, newer?: FileEntry): Promise<DiffLine[] | undefined> {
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
