import type { Edit } from "../git/edits.ts";

export interface Trace {
  fate: "kept" | "reworked" | "undone";
  /** What stands at the edit's place. */
  text: string;
  /** The place and its neighbours are just as they were reviewed, so no conflict can have arisen there. */
  isAsReviewed?: boolean;
}

/** The lines of a file as it was reviewed, fixed and found later, with the edits that lead to the last. */
export interface FileStory {
  old: readonly string[];
  fixed: readonly string[];
  current: readonly string[];
  sinceOld: readonly Edit[];
  sinceFixed: readonly Edit[];
  /** What the commits on the way did, the other side of a conflict among them. */
  hunks: readonly string[][];
}

/**
 * What has become of one edit of a fix. Only changes at its own place count. Two losses go unnoticed. One is an
 * ordinary commit that puts two swapped lines back in their old order and also edits one of them. The other is a
 * conflict that brings a deleted line back with few of its words, after the other side has rewritten it in several
 * commits.
 */
export function traceEdit(edit: Edit, { old, fixed, current, sinceOld, sinceFixed, hunks }: FileStory): Trace {
  const { oldStart, oldCount } = edit;
  const nearby = touching(sinceFixed, newSpan(edit));
  if (nearby.length === 0) return { fate: "kept", text: "" };
  const [removed, written] = [old.slice(...oldSpan(edit)), fixed.slice(...newSpan(edit))];
  const gone = nearby.flatMap((later) => fixed.slice(...oldSpan(later)));
  const come = nearby.flatMap((later) => current.slice(...newSpan(later)));
  const isAsReviewed = touching(sinceOld, oldSpan(edit)).length === 0;
  const trace = (fate: Trace["fate"]) => ({ fate, text: [gone.length, ...come].join("\n"), isAsReviewed });
  const overlaps = (edits: readonly Edit[], span: LineSpan) =>
    edits.some((each) => sharedLines(oldSpan(each), span) > 0);
  const gained = (run: readonly string[]) => countRuns(current, run) - countRuns(fixed, run);

  if (wordsOf(removed.join("\n")).length > 0 && !overlaps(sinceOld, oldSpan(edit))) {
    if (removed.some((line) => come.includes(line))) return trace("undone");
    // The fix moved these lines past others. The old order is back if those have moved, and not if they were edited.
    if (gone.some((line) => gained([line]) >= 0)) return trace("undone");
    if (gone.some((line) => !come.some((each) => resembles(each, line, [])))) return trace("reworked");
  }
  if (overlaps(nearby, newSpan(edit)) && gained(written) < 0) {
    const asItWas = oldCount > 0 ? removed : old.slice(Math.max(0, oldStart - 1), oldStart + 1);
    return trace(gained(asItWas) > 0 ? "undone" : "reworked");
  }
  // A conflict brings a removed line back as the other side has edited it. An unrelated neighbour does no harm.
  const isRewrite = (line: string, each: string) =>
    come.length > gone.length && hunks.some((hunk) => hunk.includes(`-${each}`) && hunk.includes(`+${line}`));
  const isAlike = (line: string) => removed.some((each) => resembles(line, each, written, isRewrite(line, each)));
  return trace(come.filter(isAlike).length > gone.filter(isAlike).length ? "reworked" : "kept");
}

/** From a line, up to another. */
export type LineSpan = [number, number];

export const oldSpan = ({ oldStart, oldCount }: Edit): LineSpan => [oldStart, oldStart + oldCount];
export const newSpan = ({ newStart, newCount }: Edit): LineSpan => [newStart, newStart + newCount];

/** 0 for spans that only touch, and less for those that lie apart. */
export function sharedLines(a: LineSpan, b: LineSpan): number {
  return Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
}

function touching(edits: readonly Edit[], span: LineSpan): Edit[] {
  return edits.filter((edit) => sharedLines(oldSpan(edit), span) >= 0);
}

/**
 * Whether a line has most of the words of a removed one, and is no closer to what the fix wrote instead.
 * One word is enough if a commit is known to have rewritten the one as the other.
 */
function resembles(line: string, removed: string, written: readonly string[], isRewrite = false): boolean {
  const words = new Set(wordsOf(line));
  const shareOf = (other: string) => wordsOf(other).filter((word) => words.has(word)).length / wordsOf(other).length;
  const share = shareOf(removed);
  return share > (isRewrite ? 0 : 2 / 3) && !written.some((each) => shareOf(each) > share);
}

function wordsOf(text: string): string[] {
  return text.match(/[\w\x80-\xff]+/g) ?? [];
}

function countRuns(lines: readonly string[], run: readonly string[]): number {
  return lines.filter((_, start) => run.every((line, offset) => lines[start + offset] === line)).length;
}
