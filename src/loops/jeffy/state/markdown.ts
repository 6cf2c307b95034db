import { type MarkdownLine, readMarkdown } from "../../../support/read-markdown.ts";
import { oneLine } from "../../../support/safe-text.ts";

// People edit these files too. Every change here touches one line or adds some, so all other bytes stay as they were.

// The first run of words, so that "## 1. **Now** - urgent" hides no task.
const HEADING_NAME = /\p{L}+(?:[ -][\p{L}\d]+)*/u;

const SECTION_HEADING = /^##\s/;

export interface SectionLine extends Pick<MarkdownLine, "index" | "text"> {
  /** `text` with plain spaces in place of the no-break ones that pasting brings. */
  plain: string;
  /** The lower-case name of the `##` heading above it. */
  section: string;
  isHeading: boolean;
}

/** The lines outside code blocks and comments. No code block runs past a heading, so a stray fence hides no section. */
export function readLines(document: string): SectionLine[] {
  let section = "";
  return readMarkdown(document, { notInCode: SECTION_HEADING }).flatMap(({ index, text, kind }) => {
    const plain = text.replaceAll("\u00A0", " ");
    const isHeading = SECTION_HEADING.test(plain);
    if (isHeading) section = HEADING_NAME.exec(plain)?.[0].toLowerCase() ?? "";
    return kind === "code" ? [] : [{ index, text, plain, section, isHeading }];
  });
}

export function readSection(document: string, name: string): SectionLine[] {
  return readLines(document).filter(({ section, isHeading }) => section === name.toLowerCase() && !isHeading);
}

/** Null removes the line. */
export function replaceLine(document: string, index: number, text: string | null): string {
  const rewrite = (line: string) => {
    const byteOrderMark = line.startsWith("\uFEFF") ? "\uFEFF" : "";
    return byteOrderMark + (text === null ? "" : text + (/\r\n$|[\r\n]$/.exec(line)?.[0] ?? ""));
  };
  return splitLines(document)
    .map((line, at) => (at === index ? rewrite(line) : line))
    .join("");
}

/** Adds lines at the end of a section, and the section at the end of the file if there is none. */
export function appendToSection(document: string, name: string, added: readonly string[]): string {
  if (added.length === 0) return document;
  const headings = readLines(document).filter(({ isHeading }) => isHeading);
  const heading = headings.find(({ section }) => section === name.toLowerCase());
  if (!heading) return appendLines(document, ["", `## ${name}`, "", ...added]);
  const lines = splitLines(document);
  const end = headings.find(({ index }) => index > heading.index)?.index ?? lines.length;
  const last = lines.slice(0, end).findLastIndex((line) => line.trim() !== "");
  const needsGap = !/^[-*+] /.test(lines[last] ?? "");
  // A removed item leaves its gap behind, which is used again.
  const hasGap = needsGap && end - last > 2;
  const at = last + (hasGap ? 2 : 1);
  const inserted = needsGap && !hasGap ? ["", ...added] : added;
  return appendLines(lines.slice(0, at).join(""), inserted, document) + lines.slice(at).join("");
}

/** A list item for each text that is not blank. */
export function bullets(texts: readonly string[]): string[] {
  const items = texts.map(oneLine).filter(Boolean);
  return items.map((text) => `- ${text}`);
}

/** The new lines end as those of `model` do. */
export function appendLines(document: string, added: readonly string[], model = document): string {
  const ending = /\r\n|\r|\n/.exec(model)?.[0] ?? "\n";
  const separator = document === "" || /[\r\n]$/.test(document) ? "" : ending;
  return document + separator + added.map((line) => line + ending).join("");
}

/** Each with its own ending. */
export function splitLines(document: string): string[] {
  return document.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}
