import MarkdownIt, { type Token } from "markdown-it";

// The library is slow to load, so a command that must start quickly imports this file only when it has a use for it.

const parser = new MarkdownIt({ html: true }).disable(["inline", "lheading"]);

// Wider than CommonMark's, which would read the list that someone pasted or indented too far as prose or code.
const LIST_MARKER = /^\s*(?:[-*+•–]|\(?\d{1,4}[.)])\s+(?:\[[ xX]?\]\s*)?/;
const QUOTATION_MARKS = /^(?: {0,3}> ?)+/;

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

/**
 * The lines that a reader sees: no blank lines, rules or comments. A fence or comment that is never closed is plain
 * text, so that it cannot hide all that follows. So is a fence whose block would hold a line that matches `notInCode`.
 */
export function readMarkdown(document: string, notInCode?: RegExp): MarkdownLine[] {
  const texts = document.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);
  const blocks = new Map<number, Token>();
  for (const block of parseBlocks(texts, notInCode)) {
    const [start, end] = block.map ?? [0, 0];
    if (["fence", "heading_open", "hr"].includes(block.type))
      for (let at = start; at < end; at++) blocks.set(at, block);
  }
  return texts.flatMap((text, index) => {
    const line = text.replace(QUOTATION_MARKS, "");
    if (line.trim() === "" || blocks.get(index)?.type === "hr") return [];
    return [{ index, text: text.trimEnd(), ...classify(line, blocks.get(index)) }];
  });
}

/** Parses until no comment and no stray fence is left. Comments are blanked in `texts`, and every line keeps its place. */
function parseBlocks(texts: string[], notInCode: RegExp | undefined): Token[] {
  const strays = new Set<number>();
  for (;;) {
    const source = texts.map((text, at) => (strays.has(at) ? text.replace(/[`~<]/g, "x") : forParser(text)));
    const blocks = parser.parse(`${source.join("\n")}\n`, {});
    const found = blocks.find((block) => block.type === "html_block" || isStrayFence(block, notInCode));
    if (!found?.map) return blocks;
    const [start] = found.map;
    const end = found.type === "fence" ? -1 : texts.findIndex((text, at) => at >= start && text.includes("-->"));
    const comment = texts.slice(start, end + 1).join("\n");
    const rest = comment.replace(/<!--.*?-->/s, (hidden) => hidden.replace(/[^\n]/g, ""));
    if (rest === comment) strays.add(start);
    else for (const [at, text] of rest.split("\n").entries()) texts[start + at] = text;
  }
}

/**
 * Rewrites a line where CommonMark would read it otherwise than its author. A <placeholder> is no HTML that swallows the
 * lines below it, a fence or comment counts however far it is indented, and a row of "=" is a rule.
 */
function forParser(text: string): string {
  return text
    .replace(/<(?!!--)/g, "x")
    .replace(/^(?: {4}|\t)\s*(?=```|~~~|<!--)/, "   ")
    .replace(/^={3,}\s*$/, "***");
}

function isStrayFence({ type, map, content }: Token, notInCode: RegExp | undefined): boolean {
  if (type !== "fence" || !map) return false;
  const inside = content.split("\n").slice(0, -1);
  const isClosed = map[1] - map[0] === inside.length + 2;
  return !isClosed || inside.some((line) => notInCode?.test(line));
}

function classify(line: string, block: Token | undefined): Pick<MarkdownLine, "content" | "kind" | "depth"> {
  const depth = line.replaceAll("\t", "    ").search(/\S/);
  if (block?.type === "fence") return { kind: "code", content: line, depth };
  if (LIST_MARKER.test(line)) return { kind: "item", content: line.replace(LIST_MARKER, ""), depth };
  if (block)
    return {
      kind: "heading",
      content: line.replace(/^\s*#+\s*/, "").replace(LIST_MARKER, ""),
      depth: block.markup.length,
    };
  return /^\s*\|/.test(line)
    ? { kind: "row", content: line.replace(/\|\s*$/, ""), depth }
    : { kind: "prose", content: line, depth };
}
