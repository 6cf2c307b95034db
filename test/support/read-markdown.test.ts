import { expect, test } from "vitest";
import { readMarkdown } from "../../src/support/read-markdown.ts";

test.each([
  [
    "output pasted under an item without indenting",
    "- a\n  ```\nError: x\n\nat y\n  ```\n- b\n  ```\n  npm test\n  ```\n",
  ],
  ["a code block that quotes one", "- a\n```md\n- step\n    ```sh\n    run\n    ```\n- example\n```\n- b\n"],
  ["a comment that opens after a list marker", "- a\n- <!-- dropped:\n- gone\n-->\n- b\n"],
  ["an empty comment", "- a\n<!-->\n- b\n<!--->\n"],
  ["a code block that shows a quoted one", "- a\n```\n> ```\n- example\n> ```\n```\n- b\n"],
  ["two comments on a line", "- a\n<!-- x --> <!--\n- gone\n-->\n- b\n"],
  ["a fence that is never closed", "- a\n```\n- b\n"],
  ["a comment that is never closed", "- a\n<!--\n- b\n"],
])("%s hides no item and adds none", (_, document) => {
  expect(readMarkdown(document).flatMap(({ kind, content }) => (kind === "item" ? content : []))).toEqual(["a", "b"]);
});

test("a comment that is indented under the item that it opens is hidden, whatever follows it", () => {
  const lines = readMarkdown("- a\n- <!-- dropped:\n  - gone\n  --> (see the ticket)\n- b\n");
  expect(lines.map(({ content }) => content.trim())).toEqual(["a", "(see the ticket)", "b"]);
});

test("a bare number is an empty item if it continues the numbering, and otherwise text", () => {
  const lines = readMarkdown("1. One\n2. Answers with\n   404.\n3.\n4. <!-- add more -->\n");
  expect(lines.map(({ content }) => content.trim())).toEqual(["One", "Answers with", "404."]);
});

test("items that mention the marks of a comment are all there", () => {
  expect(readMarkdown("- `<!--` breaks\n- so does <!-- here\n- and --> there\n")).toHaveLength(3);
});

test("a comment that opens after text hides later lines only for a reader that asks for it", () => {
  const document = "- a <!-- dropped:\n- gone -->\n- b\n";
  expect(readMarkdown(document)).toHaveLength(3);
  expect(readMarkdown(document, { hidesTrailingComments: true }).map(({ content }) => content)).toEqual(["a", "b"]);
});
