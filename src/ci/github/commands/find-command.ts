import type { Token } from "marked";
import { isBlank } from "../../../support/wording.ts";

const COMMAND = /^\s*\/spar(?!\S)/i;
// All that spar posts starts so. It repeats reviewers' text, and with a personal token it has a person's name on it.
const OWN_MARK = /^<!-- spar-/;
// The line with which a mail program introduces a quotation. The bounds keep a long line from taking minutes.
const ATTRIBUTION =
  /^(?:On (?=.{0,40}\d).{1,200}(?:\n.{0,200})?wrote|(?! *\/spar).{1,200}<[^\s@]{1,80}@\S{1,80}>.{0,40}):\s*\n(?=>)/im;
const SIGNATURE_OR_EARLIER_MAIL = /^(?:-- ?$|-+ ?Original Message ?-+$|_{10,}\s*\nFrom: |Sent from my )/m;

export interface FoundCommand {
  /** From `/spar` to the end of what its writer wrote. */
  text: string;
  /** It is the comment's only command, and nothing but quotations comes before it. */
  standsAlone: boolean;
}

/** The command in a comment. What is quoted, shown as code or hidden is none. */
export async function findCommand(body: string): Promise<FoundCommand | undefined> {
  const text = body.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (OWN_MARK.test(text) || !/\/spar/i.test(text)) return undefined;
  const { Lexer } = await import("marked");
  const blocks = Lexer.lex(withoutMailTail(text)).filter((block) => !isHidden(block));
  const own = blocks.slice(blocks.findIndex(isOwnText), blocks.findLastIndex(isOwnText) + 1);
  const start = own.findIndex((block) => listLines(block).some(isCommand));
  // Markdown ends an HTML block at a blank line, but a browser keeps its <blockquote> or <code> open.
  if (start < 0 || own.slice(0, start).some(({ raw }) => /<[a-z!]/i.test(raw))) return undefined;
  const lines = own.flatMap(listLines);
  return {
    text: own
      .slice(start)
      .map(({ raw }) => raw)
      .join("")
      .trim(),
    standsAlone: start === 0 && isCommand(lines[0] ?? "") && lines.filter(isCommand).length === 1,
  };
}

/** A reply that is written below the quotation has no tail: there only the line that introduces it goes. */
function withoutMailTail(text: string): string {
  const [before = "", after = ""] = text.split(ATTRIBUTION);
  const [own = ""] = (isBlank(before) ? after : before).split(SIGNATURE_OR_EARLIER_MAIL);
  return own;
}

function isHidden({ type, raw }: Token): boolean {
  return type === "html" && /^\s*<!--(?:(?!-->).)*-->\s*$/s.test(raw);
}

function isOwnText({ type }: Token): boolean {
  return type !== "space" && type !== "blockquote";
}

/** A paragraph's lines, which a forge shows apart. Code and HTML can span several, and count as one word. */
function listLines(block: Token): string[] {
  const spans = block.type === "paragraph" ? (block.tokens ?? []) : [];
  return spans
    .map(({ type, raw }) => (type === "codespan" || type === "html" ? "code" : raw))
    .join("")
    .split("\n");
}

function isCommand(line: string): boolean {
  return COMMAND.test(line);
}
