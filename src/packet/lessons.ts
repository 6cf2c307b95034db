import { matchGlobs } from "../support/glob.ts";
import { readMarkdown } from "../support/read-markdown.ts";
import { markdownText } from "../support/safe-text.ts";
import { countOf, formatBytes, MEGABYTE } from "../support/wording.ts";
import { readAsDocument } from "./find-rules.ts";
import type { TreeFiles } from "./tree-files.ts";

export const LESSONS_FILE = ".jaekit/lessons.md";
const MAX_FILE_BYTES = MEGABYTE;
const MAX_SHOWN_BYTES = 30_000;

export const LESSONS_INTRODUCTION = `# Lessons

Findings that this project has rejected, and why. Reviewers get the entries whose heading is a changed file, a folder
above one, or a glob that matches one. A lesson closes nothing by itself. Edit or delete entries freely.
`;

/** One entry of the file. Each text is put on one line, so that none can start an entry of its own. */
export function formatLesson({ path: file, claim, reason }: Record<"path" | "claim" | "reason", string>): string {
  return `## ${markdownText(file)}\n\n- Claim: ${markdownText(claim)}\n- Rejected because: ${markdownText(reason)}\n`;
}

/** The entries about the changed paths. If they are too many, the newest. */
export async function findLessons(
  files: TreeFiles,
  changedPaths: readonly string[],
): Promise<{ lessons: string[]; leftOut: string[] }> {
  const entry = await files.find(LESSONS_FILE);
  if (!entry) return { lessons: [], leftOut: [] };
  const document = entry.size <= MAX_FILE_BYTES && (await readAsDocument(files, entry));
  if (!document)
    return {
      lessons: [],
      leftOut: [`${LESSONS_FILE} (it is not UTF-8 text of at most ${formatBytes(MAX_FILE_BYTES)})`],
    };
  const relevant = readEntries(document.text).filter(({ place }) => {
    const isMatch = matchGlobs([place, `${place}/`]);
    return changedPaths.some((file) => `${file}/`.startsWith(`${place}/`) || isMatch(file));
  });
  let room = MAX_SHOWN_BYTES;
  const lessons = relevant.toReversed().flatMap(({ text }) => {
    room -= Buffer.byteLength(text);
    return room >= 0 ? text : [];
  });
  const older = relevant.length - lessons.length;
  const leftOut =
    older > 0 ? [`${countOf(older, "older lesson")} (lessons are limited to ${formatBytes(MAX_SHOWN_BYTES)})`] : [];
  return { lessons: lessons.toReversed(), leftOut };
}

function readEntries(text: string): { place: string; text: string }[] {
  const entries: { place: string; text: string }[] = [];
  for (const line of readMarkdown(text)) {
    const last = entries.at(-1);
    if (line.kind === "heading" && line.depth >= 2)
      entries.push({ place: plainText(line.text.replace(/^\s*#+\s*/, "")), text: line.text });
    else if (last) last.text += `\n${line.text}`;
  }
  return entries;
}

/** Undoes `markdownText`, and the backticks that a person may put around a path. */
function plainText(heading: string): string {
  return heading.replace(/^`(.*)`$/, "$1").replace(/\\(\W|_)|\u2060/g, "$1");
}
