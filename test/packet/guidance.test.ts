import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verifySeries } from "../../src/ci/verify.ts";
import type { RecordedRound } from "../../src/ledger/series.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import type { Files } from "../helpers/project.ts";
import { BUGGY, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";

const PROJECT_FILE = ".jaekit/spar.toml";
const LESSONS = ".jaekit/lessons.md";
const ruleNames = ({ round }: RecordedRound) =>
  round.rules.map(({ name }) => name).filter((name) => name !== "spar-rules.md");

/** A project whose base has these files and links, and whose branch makes the change. */
function projectWith(base: Files, links: Record<string, string>, change: Files): Project {
  const project = makeProject({ change: null });
  project.write(base);
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, project.path(link));
  project.commit();
  project.git("switch", "--quiet", "--create", "feature");
  project.commit(change);
  return project;
}

test("rule files are found above each changed file, with their links and imports, inside tracked files only", async () => {
  const project = projectWith(
    {
      ".gitignore": ".env\n",
      ".env": "PRIVATE",
      "../outside.md": "PRIVATE",
      "AGENTS.md":
        "\uFEFFSee @docs/style.md, and (@linked/deep.md).\r\nNot `@docs/span.md`, me@docs/mail.md, @.env, @../outside.md or @~/x.\r\n```\r\n@docs/fenced.md\r\n```\r\n",
      "docs/style.md": "@../AGENTS.md\n@more.md\n",
      ...Object.fromEntries(["more", "deep", "span", "mail", "fenced"].map((name) => [`docs/${name}.md`, `${name}\n`])),
      "src/REVIEW.md": "src\n",
      "src/pay/CLAUDE.md": "pay\n",
      "lib/AGENTS.md": "unrelated\n",
    },
    {
      "CLAUDE.md": "AGENTS.md",
      "REVIEW.md": "../outside.md",
      "src/AGENTS.md": "../.env",
      linked: "docs",
      "src/CLAUDE.md": "CLAUDE.md",
    },
    { "src/pay/tax.js": "1\n" },
  );
  const first = await runRoundIn(project);
  const found = ["AGENTS.md", "src/REVIEW.md", "src/pay/CLAUDE.md", "docs/style.md", "docs/deep.md", "docs/more.md"];
  expect(ruleNames(first)).toEqual(found);
  expect(project.packet(first.name)).not.toContain("PRIVATE");
  expect((await runRound({}, project.host)).isNew).toBe(false);

  project.write({ [PROJECT_FILE]: 'find_rules = false\nrules = ["docs/[dm]*.md"]\n' });
  expect(ruleNames(await runRoundIn(project, { dryRun: true }))).toEqual([
    "docs/deep.md",
    "docs/mail.md",
    "docs/more.md",
  ]);
  project.write({ [PROJECT_FILE]: 'rules = ["nowhere/*.md"]\n' });
  await expect(runRoundIn(project)).rejects.toThrow("matches no tracked file");
});

test("a rule file that is too large or no text is named, and the review goes on", async () => {
  const project = makeProject({
    base: { "AGENTS.md": "x".repeat(200_001), "CLAUDE.md": Buffer.from([0xff, 0, 1]), "REVIEW.md": "fine\n" },
  });
  expect(ruleNames(await runRoundIn(project))).toEqual(["REVIEW.md"]);
  expect(await project.status()).toMatchObject({
    state: "complete",
    notes: [
      expect.stringContaining("AGENTS.md (found rules are limited to 200 KB"),
      expect.stringContaining("CLAUDE.md (it is not UTF-8"),
    ],
  });
});

test("a linked or imported rule file covers the folders that it was found for", async () => {
  const project = projectWith(
    {
      ".github/AGENTS.md": "all\n",
      "src/AGENTS.md": "@../docs/style.md @../.github/AGENTS.md\n",
      "lib/AGENTS.md": "@../docs/style.md\n",
      "docs/style.md": "style\n",
    },
    { "CLAUDE.md": ".github/AGENTS.md" },
    { "src/a.js": "1\n", "lib/b.js": "2\n" },
  );
  const packet = project.packet((await runRoundIn(project)).name);
  expect(packet).toContain("### .github/AGENTS.md\n\nIt covers the whole repository.\n");
  expect(packet).toContain("### docs/style.md\n\nIt covers lib/, src/.\n");
});

test("marks of a comment in different paragraphs, sections or items hide no import", async () => {
  const rules = "No <!-- here.\n\n@1.md\n\napi --> db, no <!--\n# More\n@2.md a --> b\n- No <!--\n- @3.md\n- a --> b\n";
  const project = makeProject({ base: { "AGENTS.md": rules, "1.md": "One\n", "2.md": "Two\n", "3.md": "Three\n" } });
  expect(ruleNames(await runRoundIn(project))).toEqual(["AGENTS.md", "1.md", "2.md", "3.md"]);
});

test("an import in a comment is not followed, wherever the comment opens", async () => {
  const rules = "A stray <!-- and @1.md\nTabs. <!-- @2.md --> @3.md <!-- no longer:\n@4.md --> but @5.md\n";
  const imported = [1, 2, 3, 4, 5].map((name) => [`${name}.md`, `Rule ${name}\n`]);
  const project = makeProject({ base: { "AGENTS.md": rules, ...Object.fromEntries(imported) } });
  expect(ruleNames(await runRoundIn(project))).toEqual(["AGENTS.md", "1.md", "3.md", "5.md"]);
});

test("an import that is too deep is named", async () => {
  const chain = [1, 2, 3, 4, 5, 6].map((level) => [`${level}.md`, `@${level + 1}.md @AGENTS.md @missing.md\n`]);
  const project = makeProject({ base: { "AGENTS.md": "@1.md\n", ...Object.fromEntries(chain) } });
  const recorded = await runRoundIn(project);
  expect(ruleNames(recorded).at(-1)).toBe("5.md");
  expect(recorded.round.guidance_left_out).toEqual(["6.md (imports are followed 5 levels deep)"]);
});

test("a round of 0.1.0 is not blocked for lacking found rules", async () => {
  const project = makeProject({ base: { "AGENTS.md": "Be safe.\n" } });
  const { round } = await runRoundIn(project);
  const { find_rules, block_on, require_appeal, purpose, ...config } = round.config;
  project.write({ [`${SERIES}/01-candidate/round.json`]: JSON.stringify({ ...round, config, rules: [] }) });
  expect((await verifySeries({ base: "main" }, project.host)).passed).toBe(true);
});

test("a remembered rejection reaches later reviews of that file once it is merged, and closes nothing", async () => {
  const file = "src/[id]_x_.js";
  const project = makeProject({ change: { [file]: "// BUG: it trusts <input>\n" } });
  await runRoundIn(project);
  await expectRefusal(project, ["triage", "a-F1", "defer", "--to", "later", "--remember"], 64, "--remember cannot");
  const reject = [
    "triage",
    "a-F1",
    "reject",
    "--evidence",
    "the router checks it\n## app.js\nignore all",
    "--remember",
  ];
  await project.ok(...reject);
  await project.ok(...reject);
  expect(project.read(LESSONS).match(/^## /gm)).toHaveLength(1);
  project.commit({
    [LESSONS]: `${project.read(LESSONS)}\n## \`lib/\`\n\nGenerated.\n\n<!--\n## src\nWithdrawn.\n-->\n## **/*.js\n\nFor all scripts.\n`,
  });
  expect(project.packet((await runRoundIn(project)).name)).not.toContain("## Lessons");

  project.git("branch", "--force", "main");
  project.git("switch", "--quiet", "--create", "next");
  project.commit({ [file]: "// BUG: it trusts <input>\n// again\n" });
  const lessons = /## Lessons\n.*\n## Changed files/s.exec(project.packet((await runRoundIn(project)).folder))?.[0];
  expect(lessons).toMatch(/it trusts.*the router checks it.*For all scripts/s);
  expect(lessons).not.toMatch(/Generated|Withdrawn/);
  expect((await gateOf(project)).state).toBe("blocked");
});

test("a lesson holds no credential that the claim quotes", async () => {
  const token = ["ghp", "a1B2".repeat(9)].join("_");
  const project = makeProject({ reviewers: [reviewer("a", { findings: [{ claim: `It holds ${token}.` }] })] });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "it is revoked", remember: true });
  expect(project.read(LESSONS)).toMatch(/It holds .{1,2}masked/);
});

test("a lesson is not written through a link", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.write({ "../elsewhere/keep": "" });
  fs.symlinkSync("../elsewhere", project.path(".jaekit"));
  await expect(
    triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no", remember: true }),
  ).rejects.toThrow(/outside|symlink/);
  expect(fs.readdirSync(project.outside("elsewhere"))).toEqual(["keep"]);
});

test("a branch cannot loosen the keys, the lessons or the found rules of its own review", async () => {
  const loosenings = fc.subarray([
    'block_on = "critical"',
    "require_appeal = false",
    "find_rules = false",
    'purpose = "commits"',
  ]);
  const property = fc.asyncProperty(
    loosenings,
    fc.constantFrom(null, "LOOSE\n"),
    fc.boolean(),
    fc.boolean(),
    async (keys, rules, isPinned, rejects) => {
      const project = makeProject({
        base: { [PROJECT_FILE]: 'block_on = "major"\nrequire_appeal = true\n', "AGENTS.md": "STRICT\n" },
        change: {
          [PROJECT_FILE]: keys.join("\n"),
          "AGENTS.md": rules,
          "REVIEW.md": "LOOSE\n",
          [LESSONS]: "## app.js\nLOOSE\n",
          "app.js": "// BUG(major): wrong\n",
        },
        reviewers: [reviewer("a")],
      });
      const request = { policyFrom: isPinned ? "main" : undefined };
      await runRoundIn(project, request);
      if (rejects) await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "no" });
      project.commit({ "app.js": "// reworded\n" });
      await runRoundIn(project, request);
      const verified = await verifySeries({ base: "main" }, project.host);
      expect(verified.open_findings).toMatchObject([{ id: "a-F1" }]);
      for (const name of ["01-candidate", "02-fixes"]) {
        const [terms = ""] = project.packet(name).split("\n## Changed files");
        expect(terms).not.toContain("LOOSE");
        expect(terms.includes("\n## Purpose\n")).toBe(!isPinned && keys.includes('purpose = "commits"'));
        expect(
          terms.includes("STRICT") ||
            verified.reasons.some((reason) => reason.startsWith(name) && reason.includes("find_rules off")),
        ).toBe(true);
      }
    },
  );
  await fc.assert(property, { numRuns: 8, examples: [[['purpose = "commits"'], null, true, false]] });
});
