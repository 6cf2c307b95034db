import { stripVTControlCharacters } from "node:util";
import { Marked, type MarkedToken, type Token } from "marked";
import { splitFrontMatter } from "../../support/front-matter.ts";
import { readMarkdown } from "../../support/read-markdown.ts";
import { continuesScenario, labelOf, opensScenario, withoutLabel } from "./labels.ts";
import { isTitleLine } from "./sections.ts";

/** A piece of a document, with what stands under it: a heading's section, an item's list, or the list that prose leads to. */
export interface Passage {
  kind: "heading" | "item" | "row" | "prose";
  text: string;
  children: Passage[];
}

/** Stands before each line of code, so that the line is neither Markdown nor the start of a criterion. */
const CODE_MARK = "\u2060";

// Each of these would swallow the items after it: a fence or a tag that is never closed, and "[AC-1]: Done".
const skip = () => undefined;
const markdown = new Marked({ tokenizer: { fences: skip, html: skip, def: skip } });

export function readOutline(document: string): Passage[] {
  const plain = stripVTControlCharacters(document);
  const { header, body } = splitFrontMatter(plain);
  // A document may also just begin with a rule.
  return nest(markdown.lexer(withoutTraps(/^\w+:/.test(header) ? body : plain)));
}

/** All that a passage says, on one line. */
export function textOf({ text, children }: Passage): string {
  const below = children.map((child) => `${child.kind === "item" ? "- " : ""}${textOf(child)}`);
  return [text.replaceAll(CODE_MARK, ""), ...below].join(" ").trim();
}

export function isCode({ text }: Passage): boolean {
  return text.startsWith(CODE_MARK);
}

/**
 * CommonMark ends a code block with its list item, and so takes the items after pasted, unindented output for code.
 * What is code, a comment or an item is therefore decided as for backlogs, and the parser gets the rest.
 */
function withoutTraps(document: string): string {
  const lines = readMarkdown(document);
  const shown = document.split(/\r\n|\r|\n/).map((text) => (/^(=+|-{2,})\s*$/.test(text) ? text : ""));
  let codeDepth = 0;
  for (const [at, { index, kind, depth, content }] of lines.entries()) {
    if (lines[at - 1]?.kind !== "code") codeDepth = depth;
    shown[index] = {
      heading: `${"#".repeat(depth)} ${content}`,
      item: `\n${" ".repeat(depth)}- ${content}`,
      code: `${" ".repeat(codeDepth)}${CODE_MARK}${content.trim()}`,
      row: content,
      // A bare "404." ends a wrapped sentence, and is no empty item.
      prose: isTitleLine(content) ? `\n${content}` : content.replace(/^(\s*)(?=\d+[.)]$)/, `$1${CODE_MARK}`),
    }[kind];
  }
  return shown.join("\n");
}

function nest(tokens: readonly Token[]): Passage[] {
  const top: Passage[] = [];
  let sections: { depth: number; children: Passage[] }[] = [];
  for (const token of tokens as MarkedToken[]) {
    if (token.type === "heading") sections = sections.filter(({ depth }) => depth < token.depth);
    const siblings = sections.at(-1)?.children ?? top;
    const passages = passagesOf(token);
    const last = siblings.at(-1);
    (last && leadsTo(last, passages[0]) ? last.children : siblings).push(...passages);
    if (token.type === "heading") sections.push({ depth: token.depth, children: passages[0]?.children ?? [] });
  }
  return top;
}

function passagesOf(token: MarkedToken): Passage[] {
  switch (token.type) {
    case "heading":
      // A rule right below some lines makes a heading of them all.
      return token.text.includes("\n") ? splitProse(token.text) : [passage("heading", token.text)];
    case "list":
      return joinSteps(token.items.map(({ tokens }) => itemOf(nest(tokens))));
    case "table":
      // The parser drops the cells that the header has no column for, as after the bar in `csv|json`.
      return token.raw.trim().split("\n").toSpliced(1, 1).map(rowOf);
    case "blockquote":
      return nest(token.tokens);
    case "code":
      // Real code is marked by now, so this is text that somebody has indented.
      return nest(markdown.lexer(token.text));
    case "paragraph":
    case "text":
      return splitProse(token.text);
    default:
      return [];
  }
}

function rowOf(line: string): Passage {
  const cells = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  const spaced = cells.replace(/(?<!\\)\|/, " | ").replace(/\s+/g, " ");
  return passage("row", spaced.replaceAll("\\|", "|").trim());
}

function itemOf([first, ...rest]: Passage[]): Passage {
  return { kind: "item", text: first?.text ?? "", children: [...(first?.children ?? []), ...rest] };
}

/** People write one criterion to a line without making a list of them, and a table without its second line. */
function splitProse(text: string): Passage[] {
  const passages: Passage[] = [];
  for (const line of text.split("\n").map((each) => each.trim())) {
    const last = passages.at(-1);
    if (line.startsWith("|")) passages.push(passage("row", line.slice(1).trim()));
    else if (last?.kind !== "prose" || labelOf(line, true) || opensScenario(line) || /^\*\*.*\*\*:?$/.test(line))
      passages.push(passage("prose", line));
    else last.text += ` ${line}`;
  }
  return passages;
}

function joinSteps(items: readonly Passage[]): Passage[] {
  const joined: Passage[] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (last && continuesScenario(last.text, item.text)) last.text += ` ${textOf(item)}`;
    else joined.push(item);
  }
  return joined;
}

/** Prose leads to the list below it. An id on a line of its own, or a scenario's title, also leads to more prose. */
function leadsTo(prose: Passage, next: Passage | undefined): boolean {
  if (prose.kind !== "prose" || prose.children.length > 0 || !next) return false;
  const isTitle = withoutLabel(prose.text) === "" || opensScenario(prose.text);
  return next.kind === "item" || (next.kind === "prose" && isTitle && !labelOf(next.text) && !opensScenario(next.text));
}

function passage(kind: Passage["kind"], text: string): Passage {
  return { kind, text, children: [] };
}
