import { isBlank } from "./wording.ts";

// People paste output under list items and indent as they like. CommonMark would end a code block with its list item
// and so take the tasks that follow for code, which is why this reads line by line and uses no Markdown parser.

const LIST_MARKER = /^\s*(?:[-*+•–]|\(?\d{1,4}[.)])\s+(?:\[[ xX]?\]\s*)?/;
const QUOTATION_MARKS = /^(?: {0,3}> ?)+/;
const FENCE = /^(\s*(?:[-*+]\s+|\d+[.)]\s+)?)(`{3,}(?!.*`)|~{3,})(.*)/;
const COMMENT = /^<!--(?:-?>|.*?-->)/s;
const RULE = /^\s*([-*_=])(?: *\1){2,}\s*$/;

export interface MarkdownLine {
  /** Its place among all lines of the document, from 0. */
  index: number;
  /** As it is written, without trailing spaces. */
  text: string;
  /** Without the marks of a quotation, a heading or a list item. */
  content: string;
  kind: "heading" | "item" | "row" | "code" | "prose";
  /** The level of a heading, or else the indentation. */
  depth: number;
}

interface ReadingOptions {
  /** A fence whose block would hold a line that matches is plain text. */
  notInCode?: RegExp;
  /** Also hides a comment that opens after text and ends a later line. Without it, a task may mention the marks. */
  hidesTrailingComments?: boolean;
}

/**
 * The lines that a reader sees: no blank lines, empty items, rules or comments. A fence or comment that is never closed
 * is plain text, so that it cannot hide all that follows.
 */
export function readMarkdown(document: string, options: ReadingOptions = {}): MarkdownLine[] {
  const texts = document.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);
  let codeEnd = -1;
  return texts.flatMap((_, index) => {
    if (index > codeEnd) codeEnd = findFenceEnd(texts, index, options);
    if (index > codeEnd) blankComments(texts, index, options);
    const text = (texts[index] ?? "").trimEnd();
    const line = unquoted(text);
    // A bare "404." may be the end of a wrapped sentence, unless there is an item "403.".
    const isItemBefore = (each: string) => unquoted(each).startsWith(line.replace(/\d+/, (n) => `${Number(n) - 1}`));
    const isEmptyItem = holdsNoText(line) && (!/\d[.)]$/.test(line) || texts.slice(0, index).some(isItemBefore));
    if (isBlank(line) || (index > codeEnd && (RULE.test(line) || isEmptyItem))) return [];
    return [{ index, text, ...classify(line, index <= codeEnd) }];
  });
}

/** The line that closes the code block which starts at a line, or -1. A fence indented much further is part of the code. */
function findFenceEnd(texts: readonly string[], start: number, { notInCode }: ReadingOptions): number {
  const [, indent = "", mark] = FENCE.exec(unquoted(texts[start])) ?? [];
  for (let at = start + 1; mark && at < texts.length && !notInCode?.test(texts[at] ?? ""); at++) {
    const [, before = "", closer = "", rest] = FENCE.exec(unquoted(texts[at])) ?? [];
    if (quotationDepth(texts[at]) !== quotationDepth(texts[start])) continue;
    if (closer.startsWith(mark) && isBlank(before + rest) && before.length < indent.length + 4) return at;
  }
  return -1;
}

/** Blanks the comments that start in a line. */
function blankComments(texts: string[], start: number, options: ReadingOptions): void {
  const [, before] = /^((?:[^`]|`[^`]*`)*?)<!--/.exec(texts[start] ?? "") ?? [];
  const end = before === undefined ? -1 : texts.findIndex((text, at) => at >= start && text.includes("-->"));
  const fromComment = texts
    .slice(start, end + 1)
    .join("\n")
    .slice(before?.length);
  const opensItem = holdsNoText(unquoted(before));
  const isUnder = (text: string) => isBlank(text) || unquoted(text).search(/\S/) > unquoted(before).search(/\S/);
  const isCertain = isBlank(unquoted(before)) || (opensItem && texts.slice(start + 1, end + 1).every(isUnder));
  const isLikely = (opensItem || options.hidesTrailingComments) && /^<!--(?!.*<!--).*\n.*-->\s*$/s.test(fromComment);
  if (!COMMENT.test(fromComment) || !(isCertain || isLikely)) return;
  const rest = before + fromComment.replace(COMMENT, (hidden) => hidden.replace(/[^\n]/g, ""));
  texts.splice(start, end + 1 - start, ...rest.split("\n"));
  blankComments(texts, start, options);
}

function holdsNoText(line: string): boolean {
  return isBlank(`${line} `.replace(LIST_MARKER, ""));
}

function classify(line: string, isCode: boolean): Pick<MarkdownLine, "content" | "kind" | "depth"> {
  const depth = line.search(/\S/);
  const [, marks, title = ""] = /^ {0,3}(#{1,6})(?:\s+(.*)|$)/.exec(line) ?? [];
  if (isCode) return { kind: "code", content: line, depth };
  if (marks) return { kind: "heading", content: title.replace(LIST_MARKER, ""), depth: marks.length };
  if (LIST_MARKER.test(line)) return { kind: "item", content: line.replace(LIST_MARKER, ""), depth };
  return /^\s*\|/.test(line)
    ? { kind: "row", content: line.replace(/\|$/, ""), depth }
    : { kind: "prose", content: line, depth };
}

/** A line without the marks of a quotation, and with spaces for the tabs that indent it. */
function unquoted(text = ""): string {
  return text.replace(QUOTATION_MARKS, "").replace(/^\s+/, (indent) => indent.replaceAll("\t", "    "));
}

function quotationDepth(text = ""): number {
  return QUOTATION_MARKS.exec(text)?.[0].replaceAll(" ", "").length ?? 0;
}
