import { parseJson } from "../support/json.ts";
import { MIN_DATA_BYTES, markFor, type ShortenedPatch } from "./embedded-data.ts";

// The line that opens a plot which takes many lines: SVG, HTML, a chart's JSON, or base64 in pieces.
const OUTPUT_START = /^(\s+)"(?:image\/[^"]+|text\/html|application\/(?:pdf|vnd\.[^"]+))": ([[{])\r?$/;
const HUNK_START = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** A run of a patch's lines that are all kept or all left out, with the numbers of its first line on each side. */
interface Run {
  isOutput: boolean;
  before: number;
  after: number;
  lines: string[];
}

export function isNotebook(path: string): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

/** Takes the lines of large outputs out of a notebook's patch. Hunks are split there, so line numbers stay true. */
export function leaveOutOutputs(patch: Buffer, before?: Buffer, after?: Buffer): ShortenedPatch {
  const text = patch.toString("latin1");
  const headerLength = text.indexOf("\n@@ ") + 1;
  const runs =
    headerLength > 0 ? splitRuns(text.slice(headerLength), findOutputLines(before), findOutputLines(after)) : [];
  if (!runs.some(({ isOutput }) => isOutput)) return { patch, hidesChange: false };
  return {
    patch: Buffer.from(text.slice(0, headerLength) + renderRuns(runs), "latin1"),
    hidesChange: runs.some(({ isOutput, lines }) => isOutput && lines.some((line) => /^[+-]/.test(line))),
  };
}

/** The numbers of the lines inside large outputs. */
function findOutputLines(notebook: Buffer | undefined): Set<number> {
  const lines = notebook?.toString("latin1").split("\n") ?? [];
  const numbers = new Set<number>();
  for (let at = 0; at < lines.length; at++) {
    const [, indent, bracket] = OUTPUT_START.exec(lines[at] ?? "") ?? [];
    if (!bracket) continue;
    const start = at + 1;
    const closing = bracket === "[" ? "]" : "}";
    while (at < lines.length && !lines[at]?.startsWith(indent + closing)) at++;
    const body = lines.slice(start, at).join("\n");
    // Only a whole JSON value is the output's own. Odd indentation must not take a cell's code along.
    if (body.length < MIN_DATA_BYTES || parseJson(bracket + body + closing) === undefined) continue;
    for (let index = start; index < at; index++) numbers.add(index + 1);
  }
  return numbers;
}

function splitRuns(hunks: string, outputsBefore: ReadonlySet<number>, outputsAfter: ReadonlySet<number>): Run[] {
  const runs: Run[] = [];
  let [before, after] = [0, 0];
  let run: Run | undefined;
  for (const line of hunks.split("\n").slice(0, -1)) {
    const start = HUNK_START.exec(line);
    if (start) {
      [before, after, run] = [Number(start[1]), Number(start[2]), undefined];
      continue;
    }
    const [isBefore, isAfter] = [/^[ -]/.test(line), /^[ +]/.test(line)];
    const isOutput = (isBefore && outputsBefore.has(before)) || (isAfter && outputsAfter.has(after));
    if (run?.isOutput !== isOutput) {
      run = { isOutput, before, after, lines: [] };
      runs.push(run);
    }
    run.lines.push(line);
    before += Number(isBefore);
    after += Number(isAfter);
  }
  return runs;
}

/** One mark stands for all the output between two kept runs, however many hunks git made of it. */
function renderRuns(runs: readonly Run[]): string {
  let leftOut = "";
  const parts = runs.map(({ isOutput, before, after, lines }, index) => {
    const count = (sign: RegExp) => lines.filter((line) => sign.test(line)).length;
    const text = `${lines.join("\n")}\n`;
    leftOut = isOutput ? leftOut + text : "";
    if (isOutput) return runs[index + 1]?.isOutput ? "" : `\\ ${markFor(leftOut)}\n`;
    return `@@ -${before},${count(/^[ -]/)} +${after},${count(/^[ +]/)} @@\n${text}`;
  });
  return parts.join("");
}
