import type { Edit } from "../git/edits.ts";
import type { LineRange } from "../ledger/reference.ts";

// Finding lines by their text, where their numbers have changed.

/** As many as git shows around a change. A review is carried only if these are the same. */
export const HUNK_CONTEXT = 3;

type Lines = readonly string[];

/**
 * Where lines are in another version, given where a diff has them. Their text comes first, because a diff loses a block
 * that was moved, or pairs it with one that looks like it. But the text alone would take a new copy for the original.
 */
export function locateLines(lines: LineRange, before: Lines, after: Lines, byDiff?: LineRange): LineRange | undefined {
  const byText = findMovedLines(lines, before, after);
  if (!byText || !byDiff) return byText ?? byDiff;
  const text = before.slice(lines.from - 1, lines.to);
  const wasCopied = findCopies(text, after).length > findCopies(text, before).length;
  const isOlderLookAlike = findMovedLines(byDiff, after, before) !== undefined;
  return wasCopied && !isOlderLookAlike ? byDiff : byText;
}

/** Where lines are in another version, if together with their context they stand exactly once in each. */
function findMovedLines({ from, to }: LineRange, before: Lines, after: Lines): LineRange | undefined {
  const start = Math.max(0, from - 1 - HUNK_CONTEXT);
  const run = before.slice(start, to + HUNK_CONTEXT);
  const [place, another] = findCopies(run, after);
  if (place === undefined || another !== undefined || findCopies(run, before).length > 1) return undefined;
  return { from: from + place - start, to: to + place - start };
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
