import { expect, test } from "vitest";
import { readSpec } from "../../src/packet/spec/read-spec.ts";
import { renderAnnotations } from "../../src/report/annotations.ts";
import { findCriterionText } from "../../src/report/criterion-text.ts";
import { renderPage } from "../../src/report/html/page.ts";
import { renderMarkdownReport } from "../../src/report/markdown-report.ts";
import { toRdjson } from "../../src/report/rdjson.ts";
import { toSarif } from "../../src/report/sarif.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { reportOf } from "./sample.ts";

test.each([
  ["- **AC-1** It adds,\r\n  exactly.\r\n- **AC-12** No.", "It adds, exactly."],
  ["See AC-1 below.\n\n1. [ ] AC-1: `add` adds.\n\nOther words.", "`add` adds."],
  ["AC-1 - It adds.\nAC-2 - It is fast.", "It adds."],
  ["### AC-1 Adding\n\nIt adds.\n\nMore.", "Adding It adds. More."],
  ["| Id | Text |\n| --- | --- |\n| AC-1 | It adds. |", "It adds."],
  ["It adds (AC-1).", "It adds (AC-1)."],
  ["AC-2 Unlike AC-1, it is fast.", undefined],
  ["```\nAC-1 An example.\n```\n<!-- AC-1 Dropped. -->", undefined],
])("in %j, AC-1 is %j", (document, text) => expect(findCriterionText(readSpec(document), "AC-1")).toBe(text));

test("criteria are shown as reviewed, and those that git does not hold are never posted", async () => {
  const findings = [{ link: "AC-1, AC-2, AC-3" }];
  const project = makeProject({ base: { "SPEC.md": "AC-1 It adds.\n" }, reviewers: [reviewer("a", { findings })] });
  project.write({ "../PLAN.md": "AC-2 A private aim.\n", "DRAFT.md": "AC-3 A private draft.\n" });
  await runRoundIn(project, { criteria: ["SPEC.md", "../PLAN.md", "DRAFT.md"] });
  project.write({ "SPEC.md": "AC-1 It may subtract.\n", [`${SERIES}/01-candidate/packet.md`]: null });

  const report = await reportOf(project);
  expect(renderPage(report)).toContain("AC-1: It adds.\nAC-2: A private aim.\nAC-3: A private draft.");
  for (const render of [renderMarkdownReport, renderAnnotations, toSarif, toRdjson]) {
    expect(JSON.stringify(render(report))).toContain("AC-1: It adds.");
    expect(JSON.stringify(render(report))).not.toContain("private");
  }

  project.write({ "../PLAN.md": "AC-2 Another aim.\n", "DRAFT.md": null });
  expect((await reportOf(project)).groups[0]?.findings[0]?.criteria).toEqual([
    { id: "AC-1", text: "It adds.", local: false },
  ]);
});
