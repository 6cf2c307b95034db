// People edit these files too. Every change here touches one line or adds some, so all other bytes stay as they were.

// The first run of words, so that "## 1. **Now** - urgent" hides no task.
const HEADING_NAME = /\p{L}+(?:[ -][\p{L}\d]+)*/u;

export interface SectionLine {
  /** Its place among all lines of the file. */
  index: number;
  /** Without its line ending and trailing spaces. */
  text: string;
  /** `text` with plain spaces in place of the no-break ones that pasting brings. */
  plain: string;
  /** The lower-case name of the `##` heading above it. */
  section: string;
  isHeading: boolean;
}

/** The lines outside code blocks. */
export function readLines(document: string): SectionLine[] {
  const texts = splitLines(document).map((line) => line.replace(/^\uFEFF/, "").trimEnd());
  const lines: SectionLine[] = [];
  let section = "";
  for (let index = 0; index < texts.length; index++) {
    const fenceEnd = findFenceEnd(texts, index);
    if (fenceEnd !== undefined) {
      index = fenceEnd;
      continue;
    }
    const text = texts[index] ?? "";
    const plain = text.replaceAll("\u00A0", " ");
    const isHeading = /^##\s/.test(plain);
    if (isHeading) section = HEADING_NAME.exec(plain)?.[0].toLowerCase() ?? "";
    lines.push({ index, text, plain, section, isHeading });
  }
  return lines;
}

export function readSection(document: string, name: string): SectionLine[] {
  return readLines(document).filter(({ section, isHeading }) => section === name.toLowerCase() && !isHeading);
}

/** `- [x] rest`, in column 0, with any list marker. */
export function readItem(text: string): { mark: string; rest: string } | undefined {
  const [, mark, rest] = /^(?:[-*+]|\d+[.)])\s*\[(.?)\](?!\()\s*(\S.*)$/s.exec(text) ?? [];
  return rest === undefined ? undefined : { mark: mark?.trim().toLowerCase() ?? "", rest };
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

/** A fence that is not closed within its section is plain text. Otherwise a stray one could hide every task below it. */
function findFenceEnd(texts: readonly string[], start: number): number | undefined {
  const fence = /^(`{3,}(?=[^`]*$)|~{3,})/.exec(texts[start] ?? "")?.[1];
  if (!fence) return undefined;
  const end = texts.findIndex((text, at) => at > start && (text.startsWith(fence) || /^##\s/.test(text)));
  return texts[end]?.startsWith(fence) ? end : undefined;
}
