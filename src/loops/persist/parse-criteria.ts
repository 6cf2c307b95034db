import { stripVTControlCharacters } from "node:util";
import { findCriterionIds } from "../../formats/criterion-ids.ts";
import type { Criterion } from "../../formats/schemas/persist.ts";
import { groupBy } from "../../support/collections.ts";
import { splitFrontMatter } from "../../support/front-matter.ts";
import { type MarkdownLine, readMarkdown } from "../../support/read-markdown.ts";
import { isBlank } from "../../support/wording.ts";
import { newCriterion, numberCriteria } from "./criteria.ts";

const LEADING_ID = /^[\s|*_`[(]*(AC-\d+)(?![A-Za-z0-9])[*_`\])]*\s*[:.|–—-]?[*_]*(?:\s+|$|(?=\p{L}))/u;

/** The `AC-n` items of a document or, if it has none, its list items. What is nested in an item belongs to it. */
export function parseCriteria(document: string): Criterion[] {
  const plain = stripVTControlCharacters(document);
  const { header, body } = splitFrontMatter(plain);
  // A document may also just begin with a rule.
  const lines = readMarkdown(/^\w+:/.test(header) ? body : plain);
  const labelled = gather(lines, isLabelled);
  if (labelled.length > 0) {
    // An id that comes again, as in a table of tests, says more about the same criterion.
    return [...groupBy(labelled, (text) => LEADING_ID.exec(text)?.[1] ?? "")].map(([id, parts]) =>
      newCriterion(id, parts.map(withoutLabel).join(" ")),
    );
  }
  const items = gather(lines, ({ kind }, open) => kind === "item" && !open);
  const ownIds = items.map((text) => findCriterionIds(text)[0] ?? "");
  const hasOwnIds = !ownIds.includes("") && new Set(ownIds).size === items.length;
  return hasOwnIds ? items.map((text, index) => newCriterion(ownIds[index] ?? "", text)) : numberCriteria(items);
}

/** Whether a line begins a criterion with its id. "AC-2 was dropped" is only a sentence about one. */
function isLabelled({ content, kind }: MarkdownLine): boolean {
  return LEADING_ID.test(content) && (kind !== "prose" || !/^\s*AC-\d+ +\p{Ll}/u.test(content));
}

/** The text after the id. Where bold type ran from the id into the text, its closing mark goes too. */
function withoutLabel(text: string): string {
  const rest = text.replace(LEADING_ID, "");
  return rest.split("**").length % 2 === 0 && text.trimStart().startsWith("**") ? rest.replace("**", "") : rest;
}

/** The text of each item: a line for which `starts` holds, and the lines that belong to it. */
function gather(
  lines: readonly MarkdownLine[],
  starts: (line: MarkdownLine, open?: MarkdownLine) => boolean,
): string[] {
  const items: string[][] = [];
  let open: MarkdownLine | undefined;
  for (const [at, line] of lines.entries()) {
    const followsGap = lines[at - 1]?.index !== line.index - 1;
    if (open && !belongsTo(open, line, followsGap)) open = undefined;
    if (line.kind !== "code" && starts(line, open)) {
      open = line;
      items.push([]);
    }
    if (open) items.at(-1)?.push(line.kind === "item" && line !== open ? `- ${line.content}` : line.content);
  }
  return items.map((parts) => parts.join(" "));
}

function belongsTo(first: MarkdownLine, line: MarkdownLine, followsGap: boolean): boolean {
  if (line.kind === "heading") return first.kind === "heading" && line.depth > first.depth;
  if (first.kind === "heading" || line.depth > first.depth + 1) return true;
  // An id on a line of its own serves as a heading.
  if (first.kind === "prose" && (line.kind === "item" || isBlank(withoutLabel(first.content)))) return true;
  return first.kind !== "row" && (line.kind === "prose" || line.kind === "code") && !followsGap;
}
