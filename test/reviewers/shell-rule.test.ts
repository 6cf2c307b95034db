import fc from "fast-check";
import { expect, test } from "vitest";
import { shellViolation } from "../../src/reviewers/shell-rule.ts";

test.each([
  "ls -la head",
  "grep -rn 'a|b; rm $x' head 2>/dev/null | sort -u | uniq -c | head -n 5",
  'cat "head/a b.js" && wc -l head/*.js || true; pwd',
  "find head -name '*.ts' -o -name \\*.js 2>&1",
  "sed -n '10,20p' head/a.js",
  "sed -n -e '/start/,/end/p' -e '$p' head/a.js",
  "rg --pretty 'x{2}' head",
  "diff -ru base head",
  'rg "\\$HOME" head/',
  'grep -n "\\$(date) \\`id\\`" head/a.sh',
  "grep -r \\$x head",
  'rg "(a$|b$)" head | grep "js$"',
])("%s only reads", (line) => expect(shellViolation(line)).toBeUndefined());

test.each([
  ...['ls "\\\\$HOME"', "ls \\\\$HOME", 'ls "\\$a$b"', 'ls "$(rm x)"', 'ls "$[1]"', 'ls "\\\\`rm x`"', 'ls $"x"'],
  ...["", "rm x", "ls; rm x", "/bin/ls", "X=1 ls", "ls |", "| ls", "ls &", "ls |& cat", "ls;; ls", "ls\nls", "ls # x"],
  ...[
    "ls > x",
    "ls 2>x",
    "ls 2>/dev/null2",
    "ls 12>/dev/null",
    "cat < x",
    "cat <<E",
    "(ls)",
    "{ ls; }",
    "ls a{b,c}",
    "ls 'open",
  ],
  ...["ls $(rm x)", "ls `rm x`", 'ls "$HOME"', "ls $HOME", "cat <(ls)"],
  ...[
    "find . -exec rm x +",
    "find . -execdir x",
    "find . -ok x",
    "find . -delete",
    "find . '-del'ete",
    "find . -fprint x",
  ],
  ...[
    "rg --pre sh x",
    "rg --pre=sh x",
    "sort --compress-program=sh",
    "sort -ro x y",
    "sort --out=x",
    "uniq a b",
    "tree -o x",
    "file -C",
  ],
  ...[
    "sed p x",
    "sed -n -i p x",
    "sed -n 'w x' y",
    "sed -n '1e rm x' y",
    "sed -n 's/a/b/e' y",
    "sed -n -f script y",
    "sed -n '/[/]p;/w x/p'",
  ],
])("%j is a violation", (line) => expect(shellViolation(line)).toEqual(expect.any(String)));

const PIECES = [
  "ls",
  "sed",
  "-n",
  "uniq",
  "rm",
  " ",
  " ",
  "'",
  '"',
  "\\",
  "|",
  "&",
  ";",
  "$",
  "2>&1",
  "/",
  "p",
  "[",
  "(",
  "\n",
];
const line = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ maxLength: 3 })), { maxLength: 30 })
  .map((parts) => parts.join(""));

test("no line makes it throw, and none hides a second command that writes", () => {
  fc.assert(
    fc.property(line, (text) => [undefined, "string"].includes(shellViolation(text) && "string")),
    { numRuns: 2000 },
  );
  fc.assert(
    fc.property(
      line,
      (text) => shellViolation(`rm x; ${text}`) !== undefined && shellViolation(`${text} ; rm x`) !== undefined,
    ),
    { numRuns: 2000 },
  );
});

test("long lines of the costliest shapes end", () => {
  for (const text of [
    '"'.repeat(19_001),
    `sed -n '${"/a/p;".repeat(3000)}w'`,
    `sed -n '${" ".repeat(5000)}w'`,
    "x".repeat(1_000_000),
  ]) {
    expect(shellViolation(text)).toBeDefined();
  }
});

test("the small tools that only print are allowed", () => {
  expect(
    shellViolation("nl head/a.js | tr a b | egrep x; cmp head/a base/a; du -s head; realpath head; dirname a/b"),
  ).toBeUndefined();
});
