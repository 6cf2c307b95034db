import type { Edit } from "../git/edits.ts";
import type { LineRange } from "../ledger/reference.ts";

// Finding lines by their text, where their numbers have changed.

/** As many as git shows around a change. A review is carried only if these are the same. */
export const HUNK_CONTEXT = 3;

type Lines = readonly string[];

/**
 * Where lines are in another version, given where a diff has them. A diff loses a block that was moved, or pairs it with
 * one that looks like it, and the text alone takes a new copy for the original. So the diff is asked first, and checked.
 */
export function locateLines(lines: LineRange, before: Lines, after: Lines, byDiff?: LineRange): LineRange | undefined {
  if (byDiff && isOriginOf(withContext(byDiff, after), lines, before)) return byDiff;
  return findMovedLines(lines, before, after) ?? byDiff;
}

/** Whether the run has most of these lines and their context, and more than of any other place that begins alike. */
function isOriginOf(run: Lines, lines: LineRange, before: Lines): boolean {
  const { from, to } = lines;
  const texts = new Set(run);
  const fitAt = (start: number) =>
    withContext({ from: start + 1, to: start + 1 + to - from }, before).filter((line) => texts.has(line)).length;
  const fit = fitAt(from - 1);
  const rivals = findCopies(before.slice(from - 1, from), before).filter((start) => start !== from - 1);
  return fit > withContext(lines, before).length / 2 && rivals.every((start) => fitAt(start) < fit);
}

/** Where lines are in another version, if together with their context they stand exactly once in each. */
function findMovedLines({ from, to }: LineRange, before: Lines, after: Lines): LineRange | undefined {
  const run = withContext({ from, to }, before);
  const [start, twin] = findCopies(run, before);
  const [place, another] = findCopies(run, after);
  if (start === undefined || place === undefined || twin !== undefined || another !== undefined) return undefined;
  return { from: from + place - start, to: to + place - start };
}

function withContext({ from, to }: LineRange, lines: Lines): Lines {
  return lines.slice(Math.max(0, from - 1 - HUNK_CONTEXT), to + HUNK_CONTEXT);
}

/**
 * Makes a change again on another version of its base. Each hunk goes to the same copy of its old lines, as in a
 * fingerprint. Undefined if one has no place.
 */
export function replayChange(base: Lines, head: Lines, edits: readonly Edit[], onto: Lines): string[] | undefined {
  const parts: Lines[] = [];
  let done = 0;
  for (const { oldStart, oldCount, newStart, newCount } of joinIntoHunks(edits)) {
    const lead = Math.min(HUNK_CONTEXT, oldStart);
    const run = base.slice(oldStart - lead, oldStart + oldCount + HUNK_CONTEXT);
    const place = findCopies(run, onto)[findCopies(run, base).indexOf(oldStart - lead)];
    if (place === undefined) return undefined;
    parts.push(onto.slice(done, place + lead), head.slice(newStart, newStart + newCount));
    done = place + lead + oldCount;
  }
  return [...parts, onto.slice(done)].flat();
}

/** Edits whose contexts touch are one hunk. */
function joinIntoHunks(edits: readonly Edit[]): Edit[] {
  const hunks: Edit[] = [];
  for (const edit of edits) {
    const last = hunks.at(-1);
    if (last && edit.oldStart - (last.oldStart + last.oldCount) <= 2 * HUNK_CONTEXT) {
      last.oldCount = edit.oldStart + edit.oldCount - last.oldStart;
      last.newCount = edit.newStart + edit.newCount - last.newStart;
    } else hunks.push({ ...edit });
  }
  return hunks;
}

/** The indexes at which the run starts. */
function findCopies(run: Lines, lines: Lines): number[] {
  return [...lines.keys()].filter((start) => run.every((line, offset) => lines[start + offset] === line));
}
