import { build } from "esbuild";
import { expect, test } from "vitest";
import { fileTasks, readTasks } from "../../../src/loops/jeffy/state/backlog.ts";
import { readPlan } from "../../../src/loops/jeffy/state/plan.ts";
import { parseChecklist } from "../../../src/loops/watch/plan/checklist.ts";
import { pickRules } from "../../../src/loops/watch/relevant-rules.ts";
import { generatedDocument } from "../../../src/packet/documents.ts";
import { readSpec } from "../../../src/packet/spec/read-spec.ts";
import { LOST_SIGN } from "../jeffy/helpers.ts";

test.each([
  ["a comment", "<!--\n- [ ] no\n-->\n- [ ] one", ["one"]],
  ["a comment on one line", "<!-- - [ ] no -->\n- [ ] one", ["one"]],
  ["a comment that ends on an item", "- [ ] one\n\n<!-- later:\n- [ ] no -->\n- [ ] two", ["one", "two"]],
  ["a comment around a section", "- [ ] one\n<!--\n\n## Next\n\n- [ ] no\n-->\n- [ ] two", ["one", "two"]],
  ["a comment that begins within an item", "- [ ] one\n  <!--\n- [ ] no\n-->\n- [ ] two", ["one", "two"]],
  ["an indented comment", "    <!--\n- [ ] no\n    -->\n- [ ] one", ["one"]],
  ["a comment below other HTML", "<details>\n<!--\n- [ ] no\n-->\n- [ ] one", ["one"]],
  ["a comment that is never closed", "<!--\n- [ ] one", ["one"]],
  ["items about comments", "- [ ] reads <!-- badly\n- [ ] reads --> badly", ["reads <!-- badly", "reads --> badly"]],
  ["a comment mark in code", "```\n<!--\n- [ ] no\n```\n- [ ] one\n\n-->", ["one"]],
  ["a fence that is never closed", "```\n- [ ] one", ["one"]],
])("tasks, criteria and checklists agree on %s", async (_, list, expected) => {
  const document = `## Now\n\n${list}\n`;
  expect(readTasks(document.replaceAll("\n", "\r\n")).map(({ title }) => title)).toEqual(expected);
  expect(readSpec(document).criteria.map(({ text }) => text)).toEqual(expected);
  expect((await parseChecklist(document)).map(({ text }) => text)).toEqual(expected);
});

test("a task is filed outside a comment, and a command inside one is not run", () => {
  const backlog = "## Now\n<!--\n- [ ] H1: old\n## Next\n-->\n\n## Later\n";
  expect(readTasks(fileTasks(backlog, [LOST_SIGN])).map(({ title }) => title)).toEqual([LOST_SIGN.title]);
  expect(readPlan("## Verify command\n<!--\nCommand: make old\n-->\nCommand: make\n").command).toBe("make");
});

test.each([
  "paths: **/*.{sql,ts} # unquoted",
  "paths:\n- docs/**\n- **/*.sql",
  "paths: [docs/**, **/*.sql]",
  "paths: {db,lib}/**",
  "paths: db/**\ndescription: Use when: there is SQL",
  "paths: >\n  db/**",
  "description: Use when: there is SQL\nglobs: *.sql\npaths:\n\n  # the schema\n  - 'db/**'",
])("the front matter %j scopes a rule", (header) => {
  const rules = [generatedDocument(".claude/rules/a.md", `---\n${header}\n---\nText.\n`)];
  expect(["db/a.sql", "web/a.js"].map((path) => pickRules(rules, [path]).length)).toEqual([1, 0]);
});

test("the bundles that run on every turn or keystroke hold no library", async () => {
  const entryPoints = ["jeffy-hook", "jarvis-hook", "jarvis-statusline"].map((name) => `src/cli/entries/${name}.ts`);
  const options = { bundle: true, platform: "node", outdir: "unused", write: false, metafile: true } as const;
  const inputs = Object.keys((await build({ entryPoints, ...options })).metafile.inputs);
  expect(inputs).toContain("src/support/front-matter.ts");
  expect(inputs.filter((file) => !file.startsWith("src/"))).toEqual([]);
});
