import { expect, test } from "vitest";
import { renderAnnotations } from "../../src/report/annotations.ts";
import { toCodeQuality } from "../../src/report/code-quality.ts";
import { toRdjson } from "../../src/report/rdjson.ts";
import { toSarif } from "../../src/report/sarif.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { BUGGY, FIXED, makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { reportOf } from "./sample.ts";

test("a finding whose fix the head lacks is still a problem for other tools", async () => {
  const project = makeProject({ change: BUGGY });
  await runRound({}, project.host);
  const proof = ["--failed-before", "x", "--passed-after", "y"];
  await project.ok("triage", "01-candidate", "a-F1", "fix", ...proof, "--commit", project.commit(FIXED));
  expect(toSarif(await reportOf(project))).toMatchObject({ runs: [{ results: [] }] });

  project.git("reset", "--quiet", "--hard", "HEAD^");
  const report = await reportOf(project);
  const message = { text: expect.stringContaining("does not contain") };
  expect(toSarif(report)).toMatchObject({ runs: [{ results: [{ level: "error", message, suppressions: [] }] }] });
  expect(toCodeQuality(report)).toMatchObject([{}, { check_name: "spar/defect", severity: "major" }]);
  expect(toRdjson(report)).toMatchObject({ diagnostics: [{ severity: "ERROR", code: { value: "defect" } }, {}] });
  expect(renderAnnotations(report)).toMatch(/^::error .*file=app.js/m);
});

test("hardening that nobody has triaged is a note in SARIF", async () => {
  const findings = [{ location: "head/app.js:1", proposed_class: "hardening" as const }];
  const project = makeProject({ reviewers: [reviewer("a", { findings })] });
  await runRound({}, project.host);
  const results = [{ ruleId: "hardening", level: "note", suppressions: [] }];
  expect(toSarif(await reportOf(project))).toMatchObject({ runs: [{ results }] });
});
