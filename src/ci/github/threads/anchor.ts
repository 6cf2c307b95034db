import { parsePatch, type StructuredPatchHunk } from "diff";
import type { ReportGroup } from "../../../formats/schemas/report.ts";
import type { LineRange } from "../../../ledger/reference.ts";
import { HUNK_CONTEXT } from "../../../report/moved-lines.ts";

/** A file of the pull request, as the forge lists it. A binary or huge one has an empty patch. */
export interface PatchedFile {
  path: string;
  /** The same as `path`, unless it was renamed. */
  oldPath: string;
  patch: string;
}

/** Lines inside one hunk. LEFT counts in the merge base and RIGHT in the head. The path is the new one on both sides. */
export interface Anchor extends LineRange {
  path: string;
  side: "LEFT" | "RIGHT";
}

/** Where a group's thread can stand. It goes by the forge's own patches, because the forge accepts only their lines. */
export function findAnchor(group: ReportGroup, files: readonly PatchedFile[]): Anchor | undefined {
  return anchorOnDeleted(group, files) ?? anchorInHead(group, files);
}

function anchorInHead({ in_head: place }: ReportGroup, files: readonly PatchedFile[]): Anchor | undefined {
  const file = files.find(({ path }) => path === place?.path);
  const cited = place?.lines;
  if (!file || !cited) return undefined;
  const overlaps = hunksOf(file).map(({ newStart, newLines }) => ({
    from: Math.max(cited.from, newStart),
    to: Math.min(cited.to, newStart + newLines - 1),
  }));
  const lines = overlaps.find(({ from, to }) => from <= to);
  return lines && { path: file.path, side: "RIGHT", ...lines };
}

/**
 * A round's base need not be the pull request's, so deleted lines are found by their text, and some of the lines around
 * them may differ. Their number says nothing once the base has moved, so of two places that fit as well neither is taken.
 */
function anchorOnDeleted(
  { excerpt, findings: [lead] }: ReportGroup,
  files: readonly PatchedFile[],
): Anchor | undefined {
  const cited = excerpt.filter((line) => line.cited && line.kind === "removed");
  const file = files.find(({ oldPath }) => oldPath === lead?.path);
  const first = cited[0]?.base;
  if (!file || !first) return undefined;
  const run = cited.filter(({ base }, index) => base === first + index);
  const around = excerpt
    .flatMap(({ base, text }) => (base ? [{ offset: base - first, text }] : []))
    .filter(({ offset }) => offset >= -HUNK_CONTEXT && offset < run.length + HUNK_CONTEXT && !run[offset]);
  // Blank lines and braces stand in almost any hunk, so they count only at their very places.
  const worded = around.filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  // A hunk that lacks most of these deletes only a twin, as when the cited lines were the branch's own.
  const isRelated = ({ lines }: StructuredPatchHunk) =>
    worded.filter(({ text }) => lines.some((line) => line.slice(1) === text)).length >= worded.length / 2;
  const shown = baseLinesOf(hunksOf(file).filter(isRelated));
  const fitAt = (start: number) =>
    around.filter(({ offset, text }) => shown.get(start + offset)?.slice(1) === text).length;
  const [from, another] = [...shown.keys()]
    .filter((start) => run.every(({ text }, index) => shown.get(start + index) === `-${text}`))
    .filter((start) => worded.length > 0 || fitAt(start) >= around.length / 2)
    .sort((a, b) => fitAt(b) - fitAt(a));
  if (!from || (another && fitAt(another) === fitAt(from))) return undefined;
  return { path: file.path, side: "LEFT", from, to: from + run.length - 1 };
}

/** The lines of the merge base that the hunks show, each with its sign, by their number. */
function baseLinesOf(hunks: readonly StructuredPatchHunk[]): Map<number, string> {
  const shown = new Map<number, string>();
  for (const { oldStart, lines } of hunks) {
    for (const [index, line] of lines.filter((each) => /^[ -]/.test(each)).entries()) shown.set(oldStart + index, line);
  }
  return shown;
}

function hunksOf({ patch }: PatchedFile): StructuredPatchHunk[] {
  try {
    return parsePatch(patch.replace(/\r(?=\n|$)/g, "")).flatMap(({ hunks }) => hunks);
  } catch {
    // A patch that was cut short cannot say which lines the forge accepts.
    return [];
  }
}
