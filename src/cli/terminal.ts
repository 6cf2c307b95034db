import picocolors from "picocolors";
import type { Environment } from "../support/host.ts";
import { formatJson } from "../support/json.ts";
import { terminalText, visible } from "../support/safe-text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Text is made safe on its way out, so colour has to travel beside it, not inside it. */
export type Span = string | { text: string; style: Style };

export interface Output {
  isTerminal: boolean;
  columns(): number;
  /** Writes the spans and a line feed. */
  line(...spans: Span[]): void;
  /** Writes a whole document, such as Markdown. */
  text(text: string): void;
  json(value: unknown): void;
  /** Keeps these lines at the bottom of a terminal, below whatever else is written, until they are replaced. */
  pin(lines: readonly Span[][]): void;
  /** Writes text unchanged. The caller has escaped it for whatever will read it. */
  raw(text: string): void;
}

export function styled(style: Style, text: string): Span {
  return { style, text };
}

interface Stream {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

export function createOutput(stream: Stream, env: Environment): Output {
  const isTerminal = stream.isTTY === true && env.TERM !== "dumb";
  const colors = picocolors.createColors(isTerminal && !env.NO_COLOR);
  const render = (spans: readonly Span[]) =>
    spans
      .map((span) => (typeof span === "string" ? terminalText(span) : colors[span.style](terminalText(span.text))))
      .join("");
  let pinned: string[] = [];

  function write(text: string, nextPinned = pinned): void {
    const erase = pinned.length > 0 ? `\x1b[${pinned.length}F\x1b[J` : "";
    // With wrapping off, each pinned line takes one row however wide its characters are.
    const bottom = nextPinned.length > 0 ? `\x1b[?7l${nextPinned.join("\n")}\x1b[?7h\n` : "";
    pinned = nextPinned;
    stream.write(erase + text + bottom);
  }

  return {
    isTerminal,
    columns: () => stream.columns || 80,
    line: (...spans) => write(`${render(spans)}\n`),
    text: (text) => write(terminalText(text)),
    json: (value) => write(visible(formatJson(value)).replace(/##(?=(?:vso)?\[)/g, "#\\u0023")),
    pin: (lines) => write("", lines.map(render)),
    raw: write,
  };
}
