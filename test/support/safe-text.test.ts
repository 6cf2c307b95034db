import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownTable, markdownText, shellLine, terminalText } from "../../src/support/safe-text.ts";
import { makeProject, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const ACTIVE = /[^\P{Cc}\n\t]|\u202E|^\s*::|##\[/mu;
const PIECES = [
  "\x1b[2J",
  "\x9b",
  "\r",
  "\n",
  "\u202E",
  "::",
  ":",
  "##[",
  "#",
  " ",
  "|",
  "\\",
  "`",
  "<b>",
  "@me",
  "'",
  '"',
  "$(x)",
  "a",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((parts) => parts.join(""));

test("terminal text holds no escape sequence and no workflow command", () => {
  fc.assert(
    fc.property(hostile, (text) => !ACTIVE.test(terminalText(text))),
    { numRuns: 2000 },
  );
});

test("a table cell keeps the table whole, and holds no tag, code span or mention", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const lines = markdownTable(["A", "B"], [[text, "x"]]).split("\n");
      const unescaped = lines[2]?.replace(/\\./g, "") ?? "";
      expect([lines.length, unescaped.split("|").length]).toEqual([3, 4]);
      expect(unescaped).not.toMatch(/[<`]|(?<!\w)@\w/);
    }),
  );
  expect(["# a", "1. a", "snake_case _a_", "[a](b) &lt;"].map(markdownText)).toEqual([
    "\\# a",
    "1\\. a",
    "snake_case \\_a\\_",
    "\\[a\\](b) \\&lt;",
  ]);
});

test("a shell reads a suggested command back as the same words", () => {
  const words = fc.sample(hostile, 100);
  expect(
    execFileSync("/bin/sh", ["-c", shellLine(["printf", "%s\\0", ...words])], { encoding: "utf8", env: {} })
      .split("\0")
      .slice(0, -1),
  ).toEqual(words);
});

test("a hostile claim stays text in every output, and whole in the records", async () => {
  const claim = "\x1b]0;owned\x07\n::error::x ##[group] | <script> \u202E @everyone";
  const project = makeProject({ reviewers: [reviewer("a", { findings: [{ claim, location: claim }] })] });
  for (const command of ["run", "status", "status --json", "summary"]) {
    const { stdout, stderr } = await project.ok(...command.split(" "));
    expect(stdout).toContain("owned");
    expect(stdout + stderr, command).not.toMatch(ACTIVE);
  }
  expect((await project.status()).open_findings[0]?.claim).toBe(claim);
  expect(project.read(`${SERIES}/01-candidate/summary.md`)).not.toMatch(/(?<!\\)<script|@everyone/);
});

test.each([
  "see https://example.invalid/a",
  "www.example.invalid",
  "fixes #12",
  "owner/repo#12",
  "GH-12",
  "!12",
  "a@example.invalid",
])("%j stays text in Markdown, and looks the same", (text) => {
  expect(markdownText(text)).not.toMatch(/:\/\/|www\.|[#!]\d|GH-\d|@\w/);
  expect(markdownText(text).replaceAll("\u2060", "")).toBe(text);
});
