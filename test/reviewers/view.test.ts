import { expect, test } from "vitest";
import { gemini } from "../../src/reviewers/vendors/gemini.ts";
import { renameInView } from "../../src/reviewers/view.ts";

test.each([
  [".ignore", ".ignore.under-review"],
  [".ignore.under-review", ".ignore.under-review.under-review"],
  ["sub/Gemini.md", "sub/Gemini.md.under-review"],
  ["sub/AGENTS.md", "sub/AGENTS.md"],
  [".ignore/a.ignore", ".ignore/a.ignore"],
])("gemini sees %s as %s", (file, seen) => {
  expect(renameInView(gemini)(file)).toBe(seen);
});
