import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addProposals,
  blockTask,
  fileTasks,
  parseTask,
  readTasks,
  removeTask,
} from "../../../src/loops/jeffy/state/backlog.ts";
import { formatFrontMatter, readFrontMatter, setFrontMatter } from "../../../src/loops/jeffy/state/front-matter.ts";
import { appendEntry, rotate } from "../../../src/loops/jeffy/state/journal.ts";
import { readLines, splitLines } from "../../../src/loops/jeffy/state/markdown.ts";
import { addLessons, addRows, markRow, readPlan, setCommand } from "../../../src/loops/jeffy/state/plan.ts";
import { oneLine } from "../../../src/support/safe-text.ts";
import { decodeVerbatim } from "../../../src/support/text-file.ts";
import { finding } from "./helpers.ts";

const STAMP = { position: "iter 1/10", runId: "r", date: "2026-03-02" };

const anyText = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc
    .array(
      fc.constantFrom("\n", "\r\n", "## Now", "- [ ] H9 (High): x", "Command: true", "```", "$&", " ", "(files: x)"),
    )
    .map((parts) => parts.join("")),
);
const LINES = [
  "",
  "## Now",
  "## Next",
  "## Later",
  "## Ideas",
  "### Detail",
  "## Surface inventory",
  "## Verify command",
  "```",
  "  a note",
  "메모 $& ",
  "- [ ] H1 (High): one",
  "* [b] M2 (Medium): two",
  "- [ ] parser: src",
  "Command: make",
];
const document = fc
  .tuple(
    fc.constantFrom("", "\uFEFF"),
    fc.array(fc.tuple(fc.constantFrom(...LINES), fc.constantFrom("\n", "\r\n")), { maxLength: 25, size: "max" }),
    fc.constantFrom("", "no final newline"),
  )
  .map(([mark, lines, end]) => mark + lines.flat().join("") + end);

/** Whether `after` has every line of `before`, in order and with its own ending. A last line may gain one. */
function keepsLines(before: string, after: string): boolean {
  const rest = splitLines(after);
  return splitLines(before).every(
    (line) => rest.splice(0, rest.findIndex((each) => each.startsWith(line)) + 1).length > 0,
  );
}

test("reading loses no byte", () => {
  fc.assert(fc.property(fc.oneof(document, anyText), (text) => splitLines(text).join("") === text));
});

test("adding to a file keeps every line of it, and any text stays on its own line", () => {
  fc.assert(
    fc.property(document, anyText, (before, text) => {
      const filed = fileTasks(before, [finding("Medium", `new ${text}`)]);
      const edits = [
        filed,
        addProposals(before, [text]),
        addLessons(before, [text]),
        addRows(before, [{ name: "new", paths: [text] }]),
        appendEntry(before, STAMP, { item: "H1", status: "done", task: text }),
      ];
      for (const after of edits) expect(keepsLines(before, after), after).toBe(true);
      expect(readTasks(filed)).toHaveLength(readTasks(before).length + 1);
      expect(readPlan(edits[2] ?? "")).toEqual(readPlan(before));
    }),
  );
});

test("closing, blocking, sweeping and setting the command each change one line", () => {
  fc.assert(
    fc.property(document, anyText, (around, text) => {
      const before = `${around}\n## Now\r\n- [ ] H7 (High): mine\r\n## Surface inventory\r\n- [ ] own: a, b\r\n${around.replace("\uFEFF", "")}`;
      const task = readTasks(before).find(({ id }) => id === "H7");
      if (!task) throw new Error("The task was not read.");
      expect(removeTask(before, task)).toBe(before.replace("- [ ] H7 (High): mine\r\n", ""));
      expect(blockTask(before, task, text).replace(/\[b\] (H7 \(High\): mine)\. Blocked: .*/, "[ ] $1")).toBe(before);
      const swept = markRow(before, "own", text, "abcdef0");
      expect(swept.replace(/\[x\] own: .*/, "[ ] own: a, b")).toBe(before);
      expect(readPlan(swept).rows).toContainEqual({ name: "own", state: "swept", scope: "a, b", sweptAt: "abcdef0" });
      expect(readPlan(setCommand(before, "echo `date` $&")).command).toBe("echo `date` $&");
    }),
  );
});

test("the loop state file gives back what was written, and keeps what it does not know", () => {
  fc.assert(
    fc.property(anyText.map(oneLine), (focus) => {
      const text = `${formatFrontMatter({ focus, iteration: 1, later: "x" })}body\n`.replaceAll("\n", "\r\n");
      const changed = setFrontMatter(setFrontMatter(text, "iteration", 2), "added", 3);
      expect(Object.fromEntries(readFrontMatter(changed))).toEqual({ focus, iteration: "2", later: "x", added: "3" });
      expect(changed).toMatch(/---\r\nbody\r\n$/);
    }),
  );
});

test.each([
  ["- [ ] H1 (High, runtime, correctness): sign lost. Acceptance: x", "High"],
  ["- [ ] M1 (medium, runtime, errors): x", "Medium"],
  ["* [ ] **L1** (Low, runtime, style): x", "Low"],
  ["- [ ] L1 (Lwo, test, testing): x", "High"],
  ["- [ ] no id and no severity", "High"],
  ["- [?] M1 (Medium, runtime, x): an unknown mark", "Medium"],
  ["- [ ] H1 (High, test, testing): x", "Low"],
  ["- [ ] H1 (High, dev-tooling, x): x. Consequence: y", "Low"],
  ["- [ ] H1 (High, docs, x): x", "Low"],
  ["- [ ] H1 (High, build-ci, x): x. Consequence: no install", "High"],
  ["- [X] H1 (High, runtime, x): ticked by a person", undefined],
  ["  - [ ] H1 (High, runtime, x): an indented note", undefined],
  ["- [a](link.md) is no task", undefined],
])("%s is %s", (line, severity) => {
  expect(parseTask(line)?.severity).toBe(severity);
});

test("tasks are read from their own sections, outside code blocks, and a stray fence hides none", () => {
  const backlog =
    "## now (High)\n```\n- [ ] H1: shown\n```\n- [ ] H2: a\n```\n## Next\n- [ ] H3: b\n```\n## Declined\n- [ ] H4: c\n";
  expect(readTasks(backlog).map(({ id }) => id)).toEqual(["H2", "H3"]);
  expect(readLines(backlog)).toHaveLength(8);
});

test("filing and closing tasks over and over does not pile up blank lines", () => {
  const cycle = (text: string) => {
    const filed = fileTasks(text, [finding("High", "again")]);
    return readTasks(filed).reduce(removeTask, filed);
  };
  const once = cycle("## Now\n\n## Next\n");
  expect(cycle(once)).toBe(once);
});

test("a task that was written without an id keeps the one that it is given when it is blocked", () => {
  const backlog = "## Later\n- [ ] drop the legacy table\n";
  const blocked = readTasks(backlog).reduce((text, task) => blockTask(text, task, "no database"), backlog);
  expect(readTasks(blocked)).toMatchObject([{ id: readTasks(backlog)[0]?.id, isBlocked: true }]);
});

test("an id is never given out twice, nor a task filed twice", () => {
  const backlog = fileTasks(
    "## Now\n- [b] H2 (High): Old. Blocked: x\n",
    [finding("High", "old"), finding("High", "new")],
    "## iter 1/2 | r | d | H6 | done",
  );
  expect(readTasks(backlog).map(({ id }) => id)).toEqual(["H2", "H7"]);
});

test.each([
  ["Command: `npm test`", "npm test"],
  ["**Command:** npm test  ", "npm test"],
  ["Command: None", undefined],
  ["Command: none - it has no tests", undefined],
  ["Command: none-such --all", "none-such --all"],
  ["Command: <to come>", undefined],
])("%s runs %s", (line, command) => {
  expect(readPlan(`## Verify command\r\n${line}\r\n`)).toMatchObject({ command, mode: "Improvement" });
});

test("a plan reads the same however it was saved", () => {
  const plan =
    "## Mode\n\nHigh-hunt. Only Highs.\n## Surface inventory\n- [ ] parser: src/parse\nA note.\n- [x] printer: swept at 3f9a1c2 - 12 known answers\n- [~] clock: unreachable on this host - needs Windows\n## Verify command\nCommand: npm test\nVerify duration: 9s measured 2026-03-02";
  const utf16 = Buffer.from(`\uFEFF${plan.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const bytes of [
    Buffer.from(plan),
    Buffer.from(plan.replaceAll(" ", "\u00A0")),
    Buffer.from(`\uFEFF${plan.replaceAll("\n", "\r")}`),
    utf16,
    Buffer.from(utf16).swap16(),
  ]) {
    expect(readPlan(decodeVerbatim(bytes, "PLAN.md"))).toEqual({
      mode: "High-hunt",
      command: "npm test",
      needsCommand: false,
      verifySeconds: 9,
      rows: [
        { name: "parser", state: "unswept", scope: "src/parse" },
        { name: "printer", state: "swept", scope: "", sweptAt: "3f9a1c2" },
        { name: "clock", state: "unreachable", scope: "" },
      ],
    });
  }
});

test("past 500 lines all but ten entries move to the archive, and a rotation that was cut short is not repeated", () => {
  const journalOf = (count: number) =>
    Array.from({ length: count }).reduce<string>(
      (text, _, at) => appendEntry(text, STAMP, { item: `H${at}`, status: "done", task: "" }),
      "# Journal\n",
    );
  expect(rotate(journalOf(55), "")).toBeUndefined();
  const { journal = "", archive = "", moved } = rotate(journalOf(56), "older") ?? {};
  expect(moved).toBe(46);
  expect(journal.replace("# Journal\n\n", () => archive.replace("older", "# Journal\n"))).toBe(journalOf(56));
  expect(rotate(journalOf(57), archive)?.archive).toBe(rotate(journalOf(57), "older")?.archive);
});

test("a decorated heading hides no task, and a heading of another name holds none", () => {
  const countUnder = (heading: string) => readTasks(`## Now\n## ${heading}\n- [ ] H1 (High): x\n`).length;
  for (const heading of ["Now - urgent", "Now — High", "**Now**", "1. Now", "🔥 Now (High)", "NEXT:"])
    expect(countUnder(heading), heading).toBe(1);
  for (const heading of ["Next 3 months", "Next-gen ideas", "Not now", "2026"])
    expect(countUnder(heading), heading).toBe(0);
});
