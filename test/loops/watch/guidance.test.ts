import fs from "node:fs";
import { expect, test } from "vitest";
import { gatherGuidance } from "../../../src/loops/watch/guidance.ts";
import { pickRules } from "../../../src/loops/watch/relevant-rules.ts";
import { generatedDocument } from "../../../src/packet/documents.ts";
import { FAKE, GITHUB_TOKEN } from "../../helpers/credentials.ts";
import { outsideFences } from "../../helpers/fences.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import { makeDesk } from "./desk.ts";

test("the packet holds the plan, the focus notes, the conventions and the persona, strongest first", async () => {
  const desk = makeDesk({
    "AGENTS.md": "farther",
    "lib/REVIEW.md": "UNRELATED",
    "CLAUDE.md": "root",
    "src/AGENTS.md": "nearest",
    "src/cart/README.md": "readme",
    "lib/README.md": "UNRELATED",
    ".claude/rules/cart.md": "rule",
    ".claude/jarvis/persona.md": "persona",
    ".claude/jarvis/focus/money.md": "focus",
    ".claude/jarvis/focus/README.md": "ABOUT THE FOLDER",
  });
  desk.project.write({
    ".jarvis/plan.md": "plan",
    ".jarvis/checklist.md": "- [ ] Sum",
    "src/cart/a.js": "// BUG: no\n",
  });
  await desk.tick();
  const [packet = ""] = desk.packets;
  expect([...packet.matchAll(/^### (\S+)$/gm)].map(([, name]) => name)).toEqual([
    ".jarvis/plan.md",
    "checklist.md",
    "jarvis-criteria.md",
    ".claude/jarvis/focus/money.md",
    "AGENTS.md",
    "CLAUDE.md",
    "src/AGENTS.md",
    "src/cart/README.md",
    ".claude/rules/cart.md",
    ".claude/jarvis/persona.md",
    "spar-rules.md",
  ]);
  expect(packet).not.toMatch(/UNRELATED|ABOUT THE FOLDER/);
  expect(packet).toMatch(/strongest first\.\n\n`+\w*\n1\. The plan.*\n2\. The person's focus notes/);
  expect(outsideFences(packet)).toMatch(/Trigger: edit.*you are the navigator.*strongest first.*Judge each checklist/s);
  expect(outsideFences(packet)).not.toContain("The person's focus notes");
});

test("rule files count even if git ignores them, and no rule or lesson brings a credential", async () => {
  const secret = (name: string) => `${name} uses ${GITHUB_TOKEN}\n`;
  const desk = makeDesk({
    ".gitignore": "CLAUDE.md\n.env\n",
    "AGENTS.md": secret("Tracked"),
    "docs/imported.md": secret("Imported"),
    "docs/named.md": secret("Named"),
    ".jaekit/spar.toml": 'rules = ["docs/named.md"]\n',
    ".jaekit/lessons.md": `## src\n${secret("Lesson")}`,
  });
  const { project } = desk;
  fs.symlinkSync(".env", project.path("REVIEW.md"));
  fs.symlinkSync(".", project.path("link"));
  project.commit();
  project.write({
    ".env": "PRIVATE",
    "CLAUDE.md": `@docs/imported.md @.env @link/REVIEW.md ${secret("Personal")}`,
    "src/CLAUDE.md": secret("Nested"),
    "src/a.js": "1\n",
  });
  await desk.tick();
  const [packet = ""] = desk.packets;
  const masked = [...packet.matchAll(/(\w+) uses \[masked/g)].map(([, name]) => name);
  expect(masked).toEqual(["Tracked", "Personal", "Nested", "Imported", "Named", "Lesson"]);
  expect(packet).not.toMatch(FAKE);
  expect(packet).not.toContain("PRIVATE");
});

test("a defect is spoken by its severity, and a question in its group does not hide it", async () => {
  const desk = makeDesk();
  const same = { claim: "The cart total ignores the discount coupon.", failure_scenario: "A coupon takes nothing off" };
  const question = { ...same, proposed_class: "requirement-question", severity: "critical" } as const;
  const typo = { severity: "minor", claim: "A typo.", failure_scenario: "Teh", location: "head/b.js:1" } as const;
  desk.script({ findings: [{ ...same, severity: "major" }, typo] });
  desk.project.configure({ reviewers: [desk.reviewer("a"), reviewer("b", { findings: [question] })] });
  desk.settings += " reviewers=a,b";
  desk.project.write({ "app.js": "bad\n", "b.js": "teh\n" });
  expect((await desk.tick()).findings).toMatchObject([
    { severity: "high", class: "defect", reviewers: ["b", "a"] },
    { severity: "medium", class: "defect" },
  ]);
});

test("too many conventions shrink to those of the two busiest folders", async () => {
  const changes = Array.from({ length: 10 }, (_, index) => ({ path: `part${index}/a.js`, lines: index }));
  const desk = makeDesk(Object.fromEntries(changes.map((_, index) => [`part${index}/README.md`, "text"])));
  const { conventions } = await gatherGuidance(await desk.session(), changes);
  expect(conventions.map(({ name }) => name)).toEqual(["part9/README.md", "part8/README.md"]);
});

test("only the user's own focus argument reaches outside the repository", async () => {
  const desk = makeDesk({ "README.md": Buffer.from([0xff, 0, 1]) }, "focus=../notes");
  const { project } = desk;
  project.write({ "../notes/private.md": "private" });
  fs.symlinkSync("../notes/private.md", project.path("CLAUDE.md"));
  const gather = async () => gatherGuidance(await desk.session(), [{ path: "a.js", lines: 1 }]);
  expect(await gather()).toMatchObject({ focus: [{ name: "private.md" }], conventions: [] });
  expect(desk.notices.join("\n")).toMatch(/"README.md" is not UTF-8/);
  project.commit({ ".jarvis/args": "focus=../notes\n" });
  expect(await gather()).toMatchObject({ focus: [] });
});

test.each([
  ["src/api/users.ts", ["scoped", "inline", "api"]],
  ["db/up.sql", ["sql"]],
  ["x.go", ["general"]],
])("the rules for %s are %j", (path, expected) => {
  const rules = Object.entries({
    general: "Be kind.",
    api: "Handlers return errors.",
    users: "Names are private.",
    scoped: '---\npaths:\n  - "src/**/*.{ts,tsx}"\n  - lib/**\n---\nAbout src.',
    inline: "---\npaths: docs/**, src/**/*.{js,ts}\n---\nShort.",
    sql: '---\ndescription: x\npaths: ["**/*.sql"]\n---\nIndexes.',
  }).map(([name, text]) => generatedDocument(`.claude/rules/${name}.md`, text));
  expect(pickRules(rules, [path]).map(({ name }) => name)).toEqual(expected.map((name) => `.claude/rules/${name}.md`));
});

test("a remark is made at or above the threshold, and not again until its code changes", async () => {
  const desk = makeDesk();
  const edit = async (text: string, findings: Parameters<typeof desk.script>[0]["findings"]) => {
    desk.script({ findings });
    desk.project.write({ "app.js": text });
    const output = await desk.tick();
    return [output.findings.map(({ severity, location }) => `${severity} ${location}`), output.withheld];
  };
  const minor = [
    { proposed_class: "hardening", claim: "Brittle parsing of dates.", location: "head/app.js:2" },
    { proposed_class: "note", claim: "Odd name.", location: "head/app.js:3" },
  ] as const;
  expect(await edit("bad\nb\nc\n", [...minor, { claim: "It subtracts." }])).toEqual([
    ["high app.js:1", "medium app.js:2"],
    1,
  ]);
  expect(await edit("moved\nbad\n", [{ claim: "It is subtracting.", location: "head/app.js:2" }])).toEqual([[], 1]);
  expect(await edit("moved\nworse\n", [{ claim: "It subtracts.", location: "head/app.js:2" }])).toEqual([
    ["high app.js:2"],
    0,
  ]);
});

test.each([
  '"src/**", "lib/**"',
  "[lib/**/*.{ts,tsx}]",
  "[**/*.{ts,tsx}]",
  "\n  - lib/**\n\ndescription: Use when: docs/**, x",
])("a rule scoped by paths: %s applies to what that matches", (scope) => {
  const rule = generatedDocument(".claude/rules/a.md", `---\npaths: ${scope}\n---\nText\n`);
  expect([pickRules([rule], ["lib/a.ts"]), pickRules([rule], ["docs/a.md"])]).toEqual([[rule], []]);
});
