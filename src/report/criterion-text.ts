import { findCriterionIds } from "../formats/criterion-ids.ts";
import type { MarkdownLine } from "../support/read-markdown.ts";
import { truncate } from "../support/wording.ts";

const MAX_LENGTH = 600;
const LEADING_ID = /^[\s|*_`[(]*(AC-\d+)(?![A-Za-z0-9])(?:[*_`\]).:]*)(?:[\s|:–—]|-\s)*/;

/** What a document says that a criterion is: the passage that starts with its id, or else the only one that names it. */
export function findCriterionText(lines: readonly MarkdownLine[], id: string): string | undefined {
  const naming = lines.filter(({ kind, content }) => kind !== "code" && findCriterionIds(content).includes(id));
  const defining = naming.find(({ content }) => LEADING_ID.exec(content)?.[1] === id);
  const first = defining ?? (naming.length === 1 && !LEADING_ID.test(naming[0]?.content ?? "") ? naming[0] : undefined);
  if (!first) return undefined;
  const parts = [first.content.replace(LEADING_ID, "")];
  let previous = first;
  for (const line of lines.slice(lines.indexOf(first) + 1)) {
    const isAdjacent = line.index === previous.index + 1 || previous.kind === "heading";
    if (line.kind !== "prose" || !isAdjacent || LEADING_ID.test(line.content)) break;
    parts.push(previous.kind === "heading" ? `\n${line.content.trim()}` : ` ${line.content.trim()}`);
    previous = line;
  }
  return truncate(parts.join("").trim(), MAX_LENGTH) || undefined;
}
