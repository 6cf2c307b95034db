import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { groupFindings } from "../../src/ledger/grouping/group-findings.ts";
import type { Groupable } from "../../src/ledger/grouping/profiles.ts";

const LEAK = "The file handle is never closed when parsing throws";

/** The id's first letter names the reviewer. */
function finding(id: string, claim: string, rest: Partial<Groupable> = {}): Groupable {
  return { id, reviewer: id.charAt(0), path: "src/cart.ts", lines: { from: 10, to: 10 }, claim, detail: "", ...rest };
}

const atLine = (line: number) => ({ lines: { from: line, to: line } });

describe("two reviewers on the same line", () => {
  test.each([
    [LEAK, "A parse error leaks the open handle"],
    ["Off-by-one in the loop bound reads past the array", "The loop runs one step beyond the end of the array"],
    ["SQL injection: userName reaches the query", "user_name is concatenated into the SQL query without escaping"],
    ["saveOrder is not awaited, so errors are lost", "Missing await on saveOrder lets its errors go unhandled"],
    ["Typo", "typo"],
    ["파싱 중 예외가 발생하면 파일 핸들이 닫히지 않습니다", "예외 시 파일 핸들을 닫지 않아 누수가 생깁니다"],
    ["解析抛出异常时文件句柄没有关闭", "发生异常会导致文件句柄泄漏"],
    ["例外が発生するとファイルハンドルが閉じられない", "例外時にファイルハンドルがリークする"],
    ["Файл не закрывается при ошибке разбора", "Ошибка разбора оставляет файл открытым"],
  ])("agree: %s / %s", (first, second) => {
    expect(groupFindings([finding("a", first), finding("b", second)])).toEqual(["a", "a"]);
  });

  test.each([
    [LEAK, "The discount is applied twice"],
    ["parseConfigFile leaks a handle", "parseConfigFile ignores the encoding"],
    ["Missing null check on user", "Missing await on save"],
    ["The total ignores the quantity of each item", "The total is rounded down before tax is added"],
    ["applyDiscount accepts a negative price", "applyDiscount rounds the price with floating point"],
    ["This could cause a crash", "This could cause a leak"],
    ["파일 핸들이 닫히지 않는 경우가 있습니다", "할인이 두 번 적용되는 경우가 있습니다"],
    ["parseConfig에서 핸들 누수가 발생합니다", "parseConfig에서 인코딩 오류가 발생합니다"],
    ["文件句柄没有关闭，可能导致泄漏", "折扣没有校验，可能导致负数"],
    ["", ""],
    ["???", "!!!"],
  ])("differ: %s / %s", (first, second) => {
    expect(groupFindings([finding("a", first), finding("b", second)])).toEqual(["a", "b"]);
  });

  // Different bugs share as much, and a wrong merge is worse than a missed one.
  test("stay apart when a name and one more word are all they share", () => {
    const first = finding("a", "saveOrder is not awaited");
    const second = finding("b", "Missing await on saveOrder lets its errors go unhandled");
    expect(groupFindings([first, second])).toEqual(["a", "b"]);
  });
});

test.each<[string, Groupable[], string[]]>([
  ["no findings give no groups", [], []],
  ["different files stay apart", [finding("a", LEAK), finding("b", LEAK, { path: "src/tax.ts" })], ["a", "b"]],
  ["an unknown path fits any file", [finding("a", LEAK), finding("b", LEAK, { path: "" })], ["a", "a"]],
  ["one reviewer's findings stay apart", [finding("a1", LEAK), finding("a2", LEAK)], ["a1", "a2"]],
  [
    "a loose match does not reach across a file",
    [finding("a", LEAK), finding("b", "An early return leaks the file handle under heavy load", atLine(400))],
    ["a", "b"],
  ],
  [
    "a mistake made twice is grouped by place",
    [finding("a1", LEAK), finding("a2", LEAK, atLine(30)), finding("b1", LEAK, atLine(31)), finding("b2", LEAK)],
    ["a1", "a2", "a2", "a1"],
  ],
  [
    "a second place that one reviewer alone reports stays apart",
    [finding("a1", LEAK), finding("a2", LEAK, atLine(30)), finding("b1", LEAK)],
    ["a1", "a2", "a1"],
  ],
  [
    "the scenario joins claims that share no word",
    [
      finding("a", "Unchecked divisor", { detail: "An empty cart divides by zero and the average becomes NaN" }),
      finding("b", "Wrong mean", { detail: "With an empty cart, the average divides by zero and returns NaN" }),
    ],
    ["a", "a"],
  ],
  [
    "very long claims are grouped by their opening",
    [finding("a", `${LEAK} ${"x".repeat(1e6)}`), finding("b", `${LEAK} ${"y ".repeat(1e6)}`)],
    ["a", "a"],
  ],
])("%s", (_, findings, expected) => {
  expect(groupFindings(findings)).toEqual(expected);
});

test("duplicates are found among many findings with the same wording", () => {
  const lines = Array.from({ length: 500 }, (_, index) => index * 10);
  const findings = ["a", "b"].flatMap((reviewer) => lines.map((line) => finding(reviewer + line, LEAK, atLine(line))));
  expect(groupFindings(findings)).toEqual([...lines, ...lines].map((line) => `a${line}`));
});

describe("any findings", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.subarray(["leak", "file", "handle", "readFile", "null", "句柄泄漏", "누수"]).map((words) => words.join(" ")),
  );
  const anyFindings = fc
    .array(
      fc.record({
        reviewer: fc.constantFrom("a", "b", "c"),
        path: fc.constantFrom("", "a.ts", "b.ts"),
        lines: fc.option(
          fc.nat(60).map((line) => atLine(line).lines),
          { nil: undefined },
        ),
        claim: text,
        detail: text,
      }),
      { maxLength: 30, size: "max" },
    )
    .map((findings) => findings.map((rest, index): Groupable => ({ id: `${index}`, ...rest })));

  function listGroups(findings: Groupable[]): Groupable[][] {
    const firstIds = groupFindings(findings);
    return [...new Set(firstIds)].map((id) => findings.filter((_, index) => firstIds[index] === id));
  }

  test("are named after the first member of their group", () => {
    fc.assert(
      fc.property(anyFindings, (findings) => {
        const firstIds = groupFindings(findings);
        expect(firstIds.map((id) => findings[firstIds.indexOf(id)]?.id)).toEqual(firstIds);
        expect(firstIds).toHaveLength(findings.length);
      }),
    );
  });

  test("form the same groups in any order", () => {
    const describeGroups = (findings: Groupable[]) =>
      listGroups(findings).map((group) => group.map(({ id }) => id).sort());
    fc.assert(
      fc.property(anyFindings, (findings) => {
        expect(describeGroups(findings.toReversed()).sort()).toEqual(describeGroups(findings).sort());
      }),
    );
  });

  test("form groups that name at most one file and need two reviewers", () => {
    fc.assert(
      fc.property(anyFindings, (findings) => {
        for (const group of listGroups(findings).filter(({ length }) => length > 1)) {
          expect(new Set(group.map(({ path }) => path).filter(Boolean)).size).toBeLessThanOrEqual(1);
          expect(new Set(group.map(({ reviewer }) => reviewer)).size).toBeGreaterThan(1);
        }
      }),
    );
  });
});

test("two parts of one reviewer agree only on nearby lines", () => {
  const inPart = (part: number, line: number) => finding(`a${part}`, LEAK, { part, ...atLine(line) });
  expect(groupFindings([inPart(1, 10), inPart(2, 12), inPart(3, 9000)])).toEqual(["a1", "a1", "a3"]);
});

test.each([{ lines: undefined }, atLine(35)])("another reviewer's finding joins no two distant ones: %o", (place) => {
  const inPart = (part: number, line: number) => finding(`a${part}`, LEAK, { part, ...atLine(line) });
  const [first, second] = groupFindings([inPart(1, 10), inPart(2, 60), finding("b", LEAK, place)]);
  expect(first).not.toBe(second);
});

test("the words on which a reviewer's parts agree count as if several reviewers agreed", () => {
  const claims = [
    "The file handle leaks on parse errors, exhausting descriptors during long nightly batch imports",
    "A parse error leaks the file handle: cleanup sits below an early return, outside any finally block",
    "Malformed uploads raise a parse error, so busy servers slowly leak one file handle per request",
    "Windows keeps temporary folders locked, since each parse error leaks a file handle until shutdown",
    "Nobody releases the stream after a parse error; this file handle leak eventually triggers EMFILE",
    "Retrying corrupt input multiplies the leak, as every parse error abandons another open file handle",
  ];
  const groupsOf = (author: (index: number) => Partial<Groupable>) =>
    groupFindings(claims.map((claim, index) => finding(`a${index}`, claim, author(index))));
  expect(groupsOf((index) => ({ reviewer: `r${index}` }))).toEqual(claims.map(() => "a0"));
  expect(groupsOf((part) => ({ part }))).toEqual(claims.map(() => "a0"));
});
