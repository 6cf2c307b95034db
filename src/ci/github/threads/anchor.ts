import { parsePatch } from "diff";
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
 * A round's base need not be the pull request's, so deleted lines are found by their text and the lines around them.
 * Their number says nothing once the base has moved, so of two such places neither is taken.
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
  const shown = baseLinesOf(file);
  const fitsAt = (start: number) =>
    run.every(({ text }, index) => shown.get(start + index) === `-${text}`) &&
    excerpt.every(({ base, text }) => {
      const isNear = base && base >= first - HUNK_CONTEXT && base < first + run.length + HUNK_CONTEXT;
      return !isNear || shown.get(start + base - first)?.slice(1) === text;
    });
  const [from, another] = [...shown.keys()].filter(fitsAt);
  return from && !another ? { path: file.path, side: "LEFT", from, to: from + run.length - 1 } : undefined;
}

/** The lines of the merge base that the patch shows, each with its sign, by their number. */
function baseLinesOf(file: PatchedFile): Map<number, string> {
  const shown = new Map<number, string>();
  for (const { oldStart, lines } of hunksOf(file)) {
    for (const [index, line] of lines.filter((each) => /^[ -]/.test(each)).entries())
      shown.set(oldStart + index, line.replace(/\r$/, ""));
  }
  return shown;
}

function hunksOf({ patch }: PatchedFile) {
  try {
    return parsePatch(patch).flatMap(({ hunks }) => hunks);
  } catch {
    // A patch that was cut short cannot say which lines the forge accepts.
    return [];
  }
}
