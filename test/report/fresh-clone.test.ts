import fs from "node:fs";
import { expect, test } from "vitest";
import { findAnchor } from "../../src/ci/github/threads/anchor.ts";
import type { Report } from "../../src/formats/schemas/report.ts";
import { toCodeQuality } from "../../src/report/code-quality.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { type Files, makeProject, Project, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { numbered, reportOf } from "./sample.ts";

function citing(...locations: string[]) {
  return [reviewer("a", { findings: locations.map((location) => ({ location, claim: location })) })];
}

function rebaseOnto(project: Project, files: Files): void {
  project.git("switch", "--quiet", "main");
  project.commit(files);
  project.git("rebase", "--quiet", "main", "feature");
}

/** As CI sees it: with the records, and with none of the commits that they name as heads. */
async function reportInClone(project: Project): Promise<Report> {
  const clone = new Project(project.machine, "clone");
  clone.git("clone", "--quiet", `file://${project.root}`, ".");
  fs.cpSync(project.path(SERIES), clone.path(SERIES), { recursive: true, filter: (file) => !file.endsWith(".md") });
  const report = await reportOf(clone);
  for (const { head } of report.rounds) expect(() => clone.git("cat-file", "-e", head)).toThrow();
  return report;
}

function citedIn({ groups }: Report): string[] {
  return groups.map(({ in_head, excerpt }) => `${in_head?.lines?.from} ${excerpt.find(({ cited }) => cited)?.text}`);
}

function anchorsOf(project: Project, { groups }: Report, path: string) {
  const files = [{ path, oldPath: path, patch: project.git("diff", "main...HEAD", "--", path) }];
  return groups.map((group) => findAnchor(group, files)).map((anchor) => anchor && `${anchor.side} ${anchor.from}`);
}

test("a carried review has its lines and code, though main has shifted them", async () => {
  const odd = (text: string) => Buffer.from(`\xe9\n${text}end`.replaceAll("\n", "\r\n"), "latin1");
  const project = makeProject({
    base: { "tax.js": numbered(40), "old.js": odd(numbered(30)), "rest.js": numbered(9), "gone.js": "why\n" },
    change: {
      ...{ "tax.js": numbered(40, { 12: "twelve", 15: "a\nb", 40: "last" }), "added.js": "new\n", "gone.js": null },
      ...{ "old.js": null, "new.js": odd(numbered(30, { 20: "twenty" })) },
    },
    reviewers: citing(
      ...["head/tax.js:12", "head/tax.js:28", "base/tax.js:40", "head/new.js:21"],
      ...["head/added.js:1", "head/rest.js:5", "base/gone.js:1"],
    ),
  });
  await runRound({}, project.host);
  rebaseOnto(project, {
    "tax.js": `one\ntwo\n${numbered(40, { 22: "x\ny" })}`,
    "old.js": odd(`top\n${numbered(30)}`),
    "rest.js": `top\n${numbered(9)}`,
  });
  const report = await reportInClone(project);
  expect(citedIn(report)).toEqual([
    ...["14 twelve", "31 line 27", "undefined line 40", "22 twenty"],
    ...["1 new", "6 line 5", "undefined why"],
  ]);
  expect(report.groups).toEqual((await reportOf(project)).groups);
  expect(anchorsOf(project, report, "tax.js").slice(0, 3)).toEqual(["RIGHT 14", undefined, "LEFT 43"]);
  expect(toCodeQuality(report).map(({ location }) => location)).toContainEqual({
    path: "tax.js",
    lines: { begin: 14 },
  });
});

test("a block that main has moved past a longer one is followed", async () => {
  const block = (middle: string) => ` a\n b\n c\n d\n${middle}\n e\n f\n g\n h\n`;
  const project = makeProject({
    base: { "tax.js": block(" round") + numbered(40) },
    change: { "tax.js": block(" floor") + numbered(40) },
    reviewers: citing("head/tax.js:5"),
  });
  await runRound({}, project.host);
  project.git("switch", "--quiet", "main");
  project.commit({ "tax.js": numbered(40) + block(" round") });
  project.git("switch", "--quiet", "--force-create", "feature");
  project.commit({ "tax.js": numbered(40) + block(" floor") });
  expect(citedIn(await reportInClone(project))).toEqual(["45  floor"]);
});

test.each([
  ["a rebase", false, ["13 twelve", "31 thirty"]],
  ["a squash, which loses the first round's file", true, ["undefined undefined", "31 thirty"]],
])("each round of a chain keeps to its own version of a file through %s", async (_, isSquashed, cited) => {
  const project = makeProject({
    base: { "tax.js": numbered(40) },
    change: { "tax.js": numbered(40, { 12: "twelve" }) },
    reviewers: citing("head/tax.js:12"),
  });
  await runRound({}, project.host);
  project.commit({ "tax.js": numbered(40, { 12: "twelve", 30: "thirty" }) });
  project.configure({ reviewers: citing("head/tax.js:30") });
  await runRound({}, project.host);
  if (isSquashed) {
    project.git("reset", "--quiet", "--soft", "main");
    project.commit();
  }
  rebaseOnto(project, { "tax.js": `top\n${numbered(40)}` });
  expect(citedIn(await reportInClone(project))).toEqual(cited);
});

test("a deleted line is not taken for its twin, which now has its number", async () => {
  const base = numbered(40, { 10: "check();", 20: "check();" });
  const project = makeProject({
    base: { "tax.js": base },
    change: { "tax.js": base.replaceAll("check();\n", "") },
    reviewers: citing("base/tax.js:20"),
  });
  await runRound({}, project.host);
  rebaseOnto(project, { "tax.js": "top\n".repeat(10) + base });
  expect(anchorsOf(project, await reportInClone(project), "tax.js")).toEqual(["LEFT 30"]);
});

const CHECKED = numbered(40, { 12: "check();", 30: "check();" });
const without = (text: string, ...lines: number[]) =>
  text
    .split("\n")
    .filter((_, index) => !lines.includes(index + 1))
    .join("\n");
const EDITED = CHECKED.replace("line 11", "eleven");
const WRAPPED = CHECKED.replace("check();", "a\nb\nc\ncheck();\nd\ne\nf");
const LONG = CHECKED.replace("line 11", "long ".repeat(99));
const ADDED = numbered(40, { 12: "line 12\ncheck();", 30: "check();" });
const COMMON = { 10: "", 11: "}", 14: "return null;", 28: "return null;", 29: "}", 30: "check();", 32: "" };
const [PLAIN, PLAIN_ADDED] = [numbered(40, COMMON), numbered(40, { ...COMMON, 12: "line 12\ncheck();" })];
const BRACED = numbered(40, { 10: "}", 11: "}", 12: "}", 13: "{", 14: "{", 15: "{", 28: "}", 30: "check();" });

test.each([
  ["beside an earlier edit", CHECKED, EDITED, 12, [12], "LEFT 12"],
  ["beside an earlier edit, with a twin", CHECKED, EDITED, 12, [12, 30], "LEFT 12"],
  ["between lines that the branch added", CHECKED, WRAPPED, 15, [15], "LEFT 12"],
  ["beside a line that the excerpt cuts", LONG, LONG, 12, [12], "LEFT 12"],
  ["with a twin nearby", "a\nx\nb\nx\nc\n", "a\nx\nb\nx\nc\n", 4, [2, 4], "LEFT 4"],
  ["that main never had, unlike its twin", numbered(40, { 30: "check();" }), ADDED, 13, [13, 31], undefined],
  ["that main never had, whose twin has the same common lines nearby", PLAIN, PLAIN_ADDED, 13, [13, 31], undefined],
  ["among common lines", PLAIN, PLAIN_ADDED, 31, [13, 31], "LEFT 30"],
  ["that main never had, between braces", BRACED, BRACED.replace("}\n{", "}\ncheck();\n{"), 13, [13, 31], undefined],
  ["between braces alone", "{\nx\n}\n", "{\nx\n}\n", 2, [2], "LEFT 2"],
])("the place of a deleted line %s", async (_, onMain, reviewed, line, deleted, anchor) => {
  const project = makeProject({
    base: { "tax.js": onMain },
    change: { "tax.js": reviewed, "more.js": "export {};\n" },
    reviewers: citing(),
  });
  await runRound({}, project.host);
  project.commit({ "tax.js": without(reviewed, ...deleted) });
  project.configure({ reviewers: citing(`base/tax.js:${line}`) });
  await runRound({}, project.host);
  expect(anchorsOf(project, await reportOf(project), "tax.js")).toEqual([anchor]);
});

const routine = (name: string, edits = {}) => numbered(15, { 1: name, ...edits });
const REST = "other code\n".repeat(5);
const [NET, GROSS] = [routine("net"), routine("gross", { 7: "with tax" })];

test.each([
  ["its new copy", NET + REST, routine("net", { 6: "six" }) + REST + routine("copy"), 8],
  ["a look-alike that has changed places with it", NET + GROSS, GROSS + NET, 23],
  ["such a look-alike when a third is added", NET + GROSS, GROSS + NET + routine("third", { 9: "nine" }), 23],
  ["such a look-alike that was edited", NET + GROSS, routine("gross", { 7: "with duty" }) + NET, 23],
  ["an edited one when its line recurs", NET + GROSS, `${routine("gross", { 7: "with duty" })}${NET}line 8\n`, 23],
])("a finding keeps to its code, and does not go to %s", async (_, reviewed, now, line) => {
  const project = makeProject({ change: { "tax.js": reviewed }, reviewers: citing("head/tax.js:8") });
  await runRound({}, project.host);
  project.commit({ "tax.js": now });
  expect(citedIn(await reportOf(project))).toEqual([`${line} line 8`]);
});

const REWRITTEN = `new\n${"a\n".repeat(3)}line 5\n${"b\n".repeat(3)}line 9\n${"c\n".repeat(6)}`;
const LONG_REST = "other code\n".repeat(20);

test.each([
  ["stays, though copied and edited inside", routine("net", { 6: "six" }) + LONG_REST + routine("copy"), 5, 9],
  ["stays, though copied and grown inside", routine("net", { 6: "a\nb\nc" }) + LONG_REST + routine("copy"), 5, 11],
  ["moves, though new code in its place has its first and last line", REWRITTEN + LONG_REST + NET, 40, 44],
])("a finding's range %s", async (_, now, from, to) => {
  const project = makeProject({ change: { "tax.js": NET + LONG_REST }, reviewers: citing("head/tax.js:5-9") });
  await runRound({}, project.host);
  project.commit({ "tax.js": now });
  expect((await reportOf(project)).groups[0]?.in_head?.lines).toEqual({ from, to });
});
