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
  const start = own.findIndex(isCommand);
  // Markdown ends an HTML block at a blank line, but a browser keeps its <blockquote> or <code> open.
  if (start < 0 || own.slice(0, start).some(({ raw }) => /<[a-z!]/i.test(raw))) return undefined;
  const commands = own
    .flatMap(({ type, raw }) => (type === "paragraph" ? raw.split("\n") : []))
    .filter((line) => COMMAND.test(line));
  return {
    text: own
      .slice(start)
      .map(({ raw }) => raw)
      .join("")
      .trim(),
    standsAlone: start === 0 && commands.length === 1,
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

function isCommand({ type, raw }: Token): boolean {
  return type === "paragraph" && COMMAND.test(raw);
}
