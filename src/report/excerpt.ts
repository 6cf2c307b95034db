import type { ExcerptLine } from "../formats/schemas/report.ts";
import type { Edit } from "../git/edits.ts";
import type { LineRange, Side } from "../ledger/reference.ts";
import { truncate } from "../support/wording.ts";

const CONTEXT_LINES = 4;
const MAX_LINES = 40;
const MAX_LINE_LENGTH = 400;

export const DIFF_SIGNS = { context: " ", added: "+", removed: "-" } as const;

export type DiffLine = Omit<ExcerptLine, "cited">;

/** Both versions of a file as one list: a diff with all of its context. */
export function interleave(base: readonly string[], head: readonly string[], edits: readonly Edit[]): DiffLine[] {
  const lines: DiffLine[] = [];
  let [inBase, inHead] = [0, 0];
  const keepUntil = (end: number) => {
    while (inHead < end) lines.push({ kind: "context", text: head[inHead] ?? "", base: ++inBase, head: ++inHead });
  };
  for (const { oldStart, oldCount, newStart, newCount } of edits) {
    keepUntil(newStart);
    while (inBase < oldStart + oldCount) lines.push({ kind: "removed", text: base[inBase] ?? "", base: ++inBase });
    while (inHead < newStart + newCount) lines.push({ kind: "added", text: head[inHead] ?? "", head: ++inHead });
  }
  keepUntil(head.length);
  return lines;
}

/** The cited lines with some context, or the file's first change if none are cited. Empty if there is no such line. */
export function cutExcerpt(lines: readonly DiffLine[], side: Side, cited: LineRange | undefined): ExcerptLine[] {
  const isCited = (line: DiffLine) => isAmong(line, side, cited);
  const first = lines.findIndex(cited ? isCited : ({ kind }) => kind !== "context");
  if (first === -1) return [];
  const last = Math.max(first + (cited ? 0 : CONTEXT_LINES), lines.findLastIndex(isCited));
  const start = Math.max(0, first - CONTEXT_LINES);
  return lines
    .slice(start, Math.min(last + 1 + CONTEXT_LINES, start + MAX_LINES))
    .map((line) => ({ ...line, text: truncate(line.text, MAX_LINE_LENGTH), cited: isCited(line) }));
}

/** Whether a line of a diff is one of these lines of that side. */
export function isAmong(line: DiffLine, side: Side, range: LineRange | undefined): boolean {
  const number = line[side] ?? 0;
  return range !== undefined && number >= range.from && number <= range.to;
}

/** Where lines are after some edits. Undefined if the first or the last of them was itself edited. */
export function followLines({ from, to }: LineRange, edits: readonly Edit[]): LineRange | undefined {
  const follow = (line: number) => {
    const edit = edits.findLast(({ oldStart }) => oldStart < line);
    if (!edit) return line;
    const oldEnd = edit.oldStart + edit.oldCount;
    return line > oldEnd ? line - oldEnd + edit.newStart + edit.newCount : undefined;
  };
  const [start, end] = [follow(from), follow(to)];
  return start && end ? { from: start, to: end } : undefined;
}

/** Only line feeds count, as in git. */
export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}
