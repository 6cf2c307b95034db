import type { Edit } from "../git/edits.ts";

export interface Trace {
  fate: "kept" | "reworked" | "undone";
  /** What stands at the edit's place. */
  text: string;
}

/** The lines of a file as it was reviewed, fixed and found later, with the edits that lead to the last. */
export interface FileStory {
  old: readonly string[];
  fixed: readonly string[];
  current: readonly string[];
  sinceOld: readonly Edit[];
  sinceFixed: readonly Edit[];
}

/** What has become of one edit of a fix. Only changes at its own place count. */
export function traceEdit(edit: Edit, { old, fixed, current, sinceOld, sinceFixed }: FileStory): Trace {
  const { oldStart, oldCount } = edit;
  const nearby = sinceFixed.filter((later) => sharedLines(oldSpan(later), newSpan(edit)) >= 0);
  if (nearby.length === 0) return { fate: "kept", text: "" };
  const [removed, written] = [old.slice(...oldSpan(edit)), fixed.slice(...newSpan(edit))];
  const gone = nearby.flatMap((later) => fixed.slice(...oldSpan(later)));
  const come = nearby.flatMap((later) => current.slice(...newSpan(later)));
  const trace = (fate: Trace["fate"]) => ({ fate, text: [gone.length, ...come].join("\n") });
  const overlaps = (edits: readonly Edit[], span: LineSpan) =>
    edits.some((each) => sharedLines(oldSpan(each), span) > 0);
  const gained = (run: readonly string[]) => countRuns(current, run) - countRuns(fixed, run);

  // This also sees a line that the fix had moved, and that is back in its old order.
  if (wordsOf(removed.join("\n")).length > 0 && !overlaps(sinceOld, oldSpan(edit))) return trace("undone");
  if (overlaps(nearby, newSpan(edit)) && gained(written) < 0) {
    const asItWas = oldCount > 0 ? removed : old.slice(Math.max(0, oldStart - 1), oldStart + 1);
    return trace(gained(asItWas) > 0 ? "undone" : "reworked");
  }
  // A conflict brings a removed line back as the other side has edited it. An unrelated neighbour does no harm.
  const [cameAlike = 0, goneAlike = 0] = [come, gone].map(
    (lines) => lines.filter((line) => removed.some((each) => resembles(line, each, written))).length,
  );
  return trace(cameAlike > goneAlike ? "reworked" : "kept");
}

/** From a line, up to another. */
export type LineSpan = [number, number];

export const oldSpan = ({ oldStart, oldCount }: Edit): LineSpan => [oldStart, oldStart + oldCount];
export const newSpan = ({ newStart, newCount }: Edit): LineSpan => [newStart, newStart + newCount];

/** 0 for spans that only touch, and less for those that lie apart. */
export function sharedLines(a: LineSpan, b: LineSpan): number {
  return Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
}

/** Whether a line has most of the words of a removed one, and is no closer to what the fix wrote instead. */
function resembles(line: string, removed: string, written: readonly string[]): boolean {
  const words = new Set(wordsOf(line));
  const shareOf = (other: string) => wordsOf(other).filter((word) => words.has(word)).length / wordsOf(other).length;
  const share = shareOf(removed);
  return share > 2 / 3 && !written.some((each) => shareOf(each) > share);
}

function wordsOf(text: string): string[] {
  return text.match(/[\w\x80-\xff]+/g) ?? [];
}

function countRuns(lines: readonly string[], run: readonly string[]): number {
  return lines.filter((_, start) => run.every((line, offset) => lines[start + offset] === line)).length;
}
