import fs from "node:fs";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import { validate as validateRdjson } from "@umbrelladocs/rdformat-validator";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import type { Report } from "../../src/formats/schemas/report.ts";
import { renderAnnotations } from "../../src/report/annotations.ts";
import { readVerdict } from "../../src/report/assemble/files.ts";
import { renderMarkdownReport } from "../../src/report/markdown-report.ts";
import { toRdjson } from "../../src/report/rdjson.ts";
import { toSarif } from "../../src/report/sarif.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { triageFinding } from "../../src/series/triage.ts";
import { waitUntil } from "../helpers/executable.ts";
import { makeProject, Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { expectToMatchSchema } from "../helpers/schemas.ts";
import { makeReviewedProject, numbered, reportOf } from "./sample.ts";

interface SarifResult {
  locations: { physicalLocation: { artifactLocation: { uri: string }; region?: { startLine: number } } }[];
  partialFingerprints: Record<string, string>;
  suppressions: object[];
}

interface SarifRun {
  tool: { driver: { rules: object[] } };
  results: SarifResult[];
  invocations: object[];
  properties: { suppressedResults: SarifResult[] };
}

function checkSarif(text: string): SarifRun {
  // The schema is draft 4, and differs from draft 7 in these two keys only.
  const { $schema, id, ...schema } = sarifSchema;
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
  expect(ajv.validate(schema, JSON.parse(text)), ajv.errorsText()).toBe(true);
  return JSON.parse(text).runs[0];
}

async function checkRdjson(text: string): Promise<{ severity: string; code: { value: string } }[]> {
  expect(await validateRdjson(text, { strictMode: true })).toMatchObject({ valid: true, errors: [] });
  return JSON.parse(text).diagnostics;
}

function placesOf({ results }: { results: SarifResult[] }): string[] {
  return results
    .flatMap(({ locations }) => locations)
    .map(({ physicalLocation: { artifactLocation, region } }) => `${artifactLocation.uri}:${region?.startLine ?? ""}`);
}

test("JSON, SARIF and rdjson are valid, and follow triage and moved lines", async () => {
  const project = await makeReviewedProject();
  const { stdout } = await project.ok("report", "01-candidate", "--format", "json");
  const report: Report = JSON.parse(stdout);
  expectToMatchSchema("report", report);
  expect(stdout).not.toContain(project.machine.folder);
  expect(report).toMatchObject({ state: "blocked", round: "01-candidate", series: "feature" });
  expect(report.groups.map(({ id, reviewers, status }) => `${id} ${reviewers} ${status}`)).toEqual([
    "a-F2 a,b open",
    "a-F1 a open",
    "a-F3 a open",
    "a-F4 a open",
    "a-F5 a advisory",
  ]);
  expect(report.groups[0]?.excerpt.filter(({ kind }) => kind !== "context")).toEqual([
    { kind: "removed", base: 5, text: "return Math.round(amount);", cited: false },
    { kind: "added", head: 5, text: "return Math.floor(amount);", cited: true },
  ]);
  expect(report.groups[4]?.excerpt).toEqual([{ kind: "removed", base: 1, text: "// why", cited: true }]);

  await project.ok("report", "--out", "../new/spar.sarif");
  const before = checkSarif(project.read("../new/spar.sarif"));
  const others = [".:1", `${encodeURI("새 폴더")}/a%2Cb.js:1`, "gone.js:1"];
  expect(placesOf(before)).toEqual(["tax.js:30", "tax.js:5", ...others]);

  project.commit({ "tax.js": `// two\n// more\n${numbered(40, { 5: "return round(amount);" })}` });
  const rejection = { round: "01-candidate", finding: "b-F1", evidence: "intended", group: true };
  await triageFinding({ ...rejection, disposition: "reject" }, project.host);
  const after = checkSarif(JSON.stringify(toSarif(await reportOf(project))));
  expect(placesOf(after)).toEqual(["tax.js:32", ...others]);
  const fingerprintsOf = ({ results, properties }: SarifRun, key: string) =>
    new Set([...results, ...properties.suppressedResults].map((result) => result.partialFingerprints[key]));
  expect(fingerprintsOf(after, "primaryLocationLineHash")).toEqual(fingerprintsOf(before, "sparGroup/v1"));
  expect(fingerprintsOf(after, "sparGroup/v1").size).toBe(5);
  const text = { text: expect.stringMatching(/\w/) };
  for (const rule of after.tool.driver.rules) expect(rule).toMatchObject({ fullDescription: text, help: text });
  expect(after.properties.suppressedResults.flatMap(({ suppressions }) => suppressions)).toEqual([
    { kind: "external", status: "accepted", justification: "rejected: intended" },
  ]);

  const diagnostics = await checkRdjson((await project.ok("report", "--format", "rdjson")).stdout);
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code.value}`)).toEqual([
    "ERROR defect",
    "ERROR defect",
    "ERROR requirement-question",
    "INFO note",
    "ERROR gate",
  ]);

  const clone = new Project(project.machine, "clone");
  clone.git("clone", "--quiet", "--depth=1", `file://${project.root}`, ".");
  fs.cpSync(project.path(SERIES), clone.path(SERIES), { recursive: true, filter: (file) => !file.endsWith(".md") });
  const { groups } = await reportOf(clone);
  expect(groups).toHaveLength(5);
  expect(groups[0]).toMatchObject({
    no_excerpt: expect.stringContaining("is not in this repository"),
    in_head: { path: "tax.js", lines: undefined },
  });
});

test("code is found across a rename, and where there is none the report says why", async () => {
  const locations = ["head/new.js:2", "base/old.js:9", "head/new.js:99", "head/logo.png:1", "head/lib", "head/new.js"];
  const project = makeProject({
    base: { "old.js": numbered(9), "lib/a.js": "", ".gitattributes": "*.js -diff\n" },
    change: { "old.js": null, "new.js": `top\r\n${numbered(9)}`, "logo.png": Buffer.from([0, 1]) },
    reviewers: [reviewer("a", { findings: locations.map((location) => ({ location, claim: location })) })],
  });
  await runRound({}, project.host);
  const shown = (await reportOf(project)).groups.map(
    ({ excerpt, no_excerpt, in_head }) =>
      no_excerpt ??
      `${in_head?.path}:${in_head?.lines?.from} ${(excerpt.find(({ cited }) => cited) ?? excerpt[0])?.text}`,
  );
  expect(shown).toEqual([
    "new.js:2 line 1",
    "new.js:10 line 9",
    "The file has no line 99.",
    "The file is binary or too large to show.",
    "The location is a folder or a document.",
    "new.js:undefined top",
  ]);
});

test("no format reads as a pass unless the gate, and any verdict beside it, is complete", async () => {
  const project = makeProject();
  const unreviewed = await reportOf(project);
  expect(checkSarif(JSON.stringify(toSarif(unreviewed))).invocations).toMatchObject([{ executionSuccessful: false }]);
  expect(await checkRdjson(JSON.stringify(toRdjson(unreviewed)))).toMatchObject([{ code: { value: "gate" } }]);
  project.write({ "../pass.json": '{"state":"complete","reasons":[]}', "../empty.json": "" });
  project.write({ "../loose.json": '{"state":"blocked","reasons":["the policy is looser"]}' });
  const withVerdict = (file: string) => reportOf(project, undefined, { verdict: readVerdict(file, project.host) });
  expect((await withVerdict("../pass.json")).state).toBe("blocked");

  await runRound({}, project.host);
  expect(toRdjson(await withVerdict("../pass.json"))).toMatchObject({ diagnostics: [] });
  expect((await withVerdict("../empty.json")).state).toBe("blocked");
  expect((await withVerdict("../missing.json")).state).toBe("blocked");
  expect((await project.ok("report", "--verdict", "../loose.json")).stdout).toMatch(
    /^# spar: blocked\n[\s\S]+- the policy is looser\n/,
  );

  project.write({ [`${SERIES}/01-candidate/findings.json`]: "[" });
  const damaged = await reportOf(project);
  expect(damaged).toMatchObject({ state: "blocked", cap_report: undefined });
  expect(damaged.reasons[0]).toMatch(/^01-candidate\/findings.json cannot be read/);
});

test("--open hands an ignored file to the browser, and no report may harm a record", async () => {
  const project = makeProject();
  await runRound({}, project.host);
  const opened = project.outside("opened");
  for (const opener of ["xdg-open", "open"])
    fs.writeFileSync(`${project.machine.bin}/${opener}`, `#!/bin/sh\necho "$1" > ${opened}\n`, { mode: 0o755 });
  await project.ok("report", "--open");
  await waitUntil(() => project.exists(opened) && project.read(opened) !== "");
  expect(project.read(project.read(opened).trim())).toContain("<title>feature: complete");
  expect(project.git("status", "--porcelain")).toBe("");

  await expectRefusal(project, ["report", "--out", `${SERIES}/01-candidate/findings.json`], 65, "inside a round");
  await expectRefusal(project, ["report", "--out", `${SERIES}/gate.json`], 65, "its own records");
  await expectRefusal(project, ["report", "02-fixes"], 65, "no round or series");
  await expectRefusal(project, ["report", "--open", "--format", "md"], 64, "--format html");
});

test("long notes push no other note out of the annotations or a shortened comment", async () => {
  const report = await reportOf(await makeReviewedProject());
  const rejections = Array.from({ length: 25 }, (_, index) => `a-F${index} was rejected: ${"why ".repeat(200)}`);
  const notes = [...rejections, `${"😀".repeat(3000)} of 400 files`, "not reviewed: logo.png"];
  const annotations = renderAnnotations({ ...report, notes });
  for (const text of [...rejections, "of 400 files", "not reviewed: logo.png"]) expect(annotations).toContain(text);
  expect(annotations.match(/😀/gu)).toHaveLength(3000);

  const groups = Array.from({ length: 100 }, () => report.groups).flat();
  const comment = renderMarkdownReport({ ...report, notes, groups }, 65_000);
  for (const text of ["a-F24 was rejected", "not reviewed: logo", "### open"]) expect(comment).toContain(text);
  const flooded = renderMarkdownReport({ ...report, notes: Array(50).fill(notes).flat() }, 65_000);
  expect(flooded).toMatch(/### open[\s\S]+with 0 findings and \d+ notes left out/);
  for (const text of [comment, flooded]) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_000);
});
