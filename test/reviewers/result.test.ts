import fc from "fast-check";
import { expect, test } from "vitest";
import { ANGLES, UNREAD_WARNING } from "../../src/formats/vocabulary.ts";
import { checkAnswer, type Expectation } from "../../src/reviewers/result/check.ts";
import { schemaForReviewer } from "../../src/reviewers/result/schema.ts";
import { asObject } from "../../src/support/json.ts";
import { reportedFinding, reviewResult } from "../helpers/reviewers.ts";

const HEAD = "4be91c0".padEnd(40, "a");
const EXPECTED: Expectation = { head: HEAD, angles: ANGLES, hasStandpoint: false, verdictsOn: [] };
const answer = (fields: object = {}) => JSON.stringify({ ...reviewResult("4be91c0", [{}]), ...fields });
const withFinding = (fields: object) => answer({ findings: [{ ...reportedFinding(), ...fields }] });
const CLEAN = JSON.stringify(reviewResult(HEAD));

test.each([
  ["plain", answer()],
  ["after a draft that it corrects", `${withFinding({ confidence: "sure" })} No: ${answer()}`],
  ["without smallest_fix", withFinding({ smallest_fix: undefined })],
  ["said twice", `${answer()}\n${JSON.stringify(JSON.parse(answer()), null, 1)}`],
  ["after other JSON and stray braces", `It reads {"a": 1} and {"b" or so }.\n${answer()}`],
  [
    "fenced, with a fence and a brace in its claim",
    `Here:\n\`\`\`json\n${withFinding({ claim: 'a ``` and a } and a "' })}\n\`\`\`\nDone.`,
  ],
])("an answer is accepted: %s", (_, text) => {
  expect(checkAnswer(text, EXPECTED)).toMatchObject({ status: "completed", result: { findings: [{ id: "F1" }] } });
});

test.each([
  ["", "no JSON object"],
  ["Looks good to me.", "no JSON object"],
  [answer().slice(0, -20), "cut off"],
  [`${answer()} or ${CLEAN}`, "two different results"],
  [`For example ${CLEAN}. Mine: ${withFinding({ confidence: "sure" })}`, "may be meant"],
  [`Mine: ${answer().slice(0, -20)}\nA clean one would be ${CLEAN}`, "may be meant"],
  [`Draft: ${CLEAN} Final: ${answer().slice(0, -20)}`, "may be meant"],
  [`Draft: ${CLEAN} Final: ${answer().replace(/}$/, ",}")}`, "two different results"],
  [`${CLEAN} {"verdict": "could_not_review"}`, "may be meant"],
  [withFinding({ confidence: "sure" }), "findings[0].confidence must be one of"],
  [answer({ limits: undefined }), "limits is missing"],
  [
    answer({ findings: [], verdict: "no_blocking_findings", other_defects: ["SQL injection"] }),
    "other_defects is not a known key",
  ],
  [answer({ findings: [], verdict: "no_blocking_findings", more: [reportedFinding()] }), "more is not a known key"],
  [
    answer({ findings: [], verdict: "no_blocking_findings", Findings: [reportedFinding()] }),
    "Findings is not a known key",
  ],
  [answer({ standpoint_report: { checked: true, detail: "below", defects: ["SQLi"] } }), "defects is not a known key"],
  [answer({ angles_checked: ANGLES.map((angle) => ({ angle, result: "", findings: ["SQLi"] })) }), "not a known key"],
  [answer({ issues: "None of the queries is escaped" }), "issues is not a known key"],
  [answer({ analysis: { search: { bugs: "SQL injection" } } }), "analysis is not a known key"],
  [answer({ seen: [{ file: "a.js", line: 12, description: "SQL injection" }] }), "seen is not a known key"],
  ...["errors", "violations", "risks", "security"].map((key) => [answer({ [key]: ["SQLi"] }), `${key} is not a known`]),
  [answer({ criteria_verdicts: [{ criterion: "AC-1", verdict: "fail", reason: "" }] }), "unknown criterion"],
  [answer({ findings: null }), "findings must be an array"],
  [withFinding({ link_kind: null }), "link_kind must be"],
  [withFinding({ regression: "probably not" }), "regression must be one of"],
  [withFinding({ proposed_class: "bug" }), "proposed_class must be one of"],
  [answer({ verdict: "no_blocking_findings" }).replace(/}$/, ',"findings":[]}'), 'the key "findings" twice'],
  [answer({ verdict: "no_blocking_findings" }).replace(/}$/, ',"f\\u0069ndings":[],}'), 'the key "findings" twice'],
  [answer().replace('"claim"', '"proposed_class":"note","claim"'), 'the key "proposed_class" twice'],
  [`${answer().replace(/}$/, ',"findings":[]}')} ${CLEAN}`, "may be meant"],
  [answer().replace('"claim":', '"claim"::'), "syntax error"],
  [answer({ reviewed_head: "4be91c" }), "reviewed_head"],
  [answer({ reviewed_head: "4be91c1" }), "reviewed_head"],
  [answer({ angles_checked: [{ angle: "design", result: "" }] }), "requirement-counterexample is in neither"],
  [answer({ findings: [] }), "findings is empty"],
  [withFinding({ failure_scenario: " " }), "failure_scenario must not be blank"],
  [answer({ findings: Array(2001).fill(reportedFinding()) }), "limit of 2000"],
  [answer({ limits: "x".repeat(16_000_000) }), "limit of 16 MB"],
  ['{"a":'.repeat(100_000), "too many JSON fragments"],
])("answer %# is invalid", (text, reason) => {
  expect(checkAnswer(text, EXPECTED)).toEqual({ status: "invalid_output", reason: expect.stringContaining(reason) });
});

test.each<[string, string, object, string]>([
  ["a capital", withFinding({ confidence: "High" }), { confidence: "high" }, '"High" was read as "high"'],
  [
    "spaces",
    withFinding({ proposed_class: "Requirement Question" }),
    { proposed_class: "requirement-question" },
    "was read as",
  ],
  [
    "booleans",
    withFinding({ regression: false, introduced_by_change: true }),
    { regression: "no", introduced_by_change: "yes" },
    "was read as",
  ],
  ["a numeric id", withFinding({ id: 1 }), { id: "1" }, "findings[0].id 1 was read as"],
  ["null for no text", withFinding({ evidence: null }), { evidence: "" }, "was read as"],
  ["a list of texts", withFinding({ evidence: ["one", "two"] }), { evidence: "one\ntwo" }, "was read as"],
  ["an extra key", withFinding({ cwe: "CWE-89" }), { id: "F1" }, 'cwe is not a known key, and was left out: "CWE-89"'],
  ["an extra key of a finding", withFinding({ issue: "x", links: [{ url: "y" }] }), { id: "F1" }, "was left out"],
  ["an empty list of defects", answer({ extra: { defects: [] } }), { id: "F1" }, "was left out"],
  ["a rating", answer({ risk: "low" }), { id: "F1" }, "was left out"],
  [
    "a remark after many other slips",
    answer({ findings: [{ ...reportedFinding(), a: 1, b: 1, c: 1, d: 1, e: 1, f: 1 }], remark: "SQL injection" }),
    { id: "F1" },
    "SQL injection",
  ],
  ["an extra list", answer({ files_read: ["a.js"] }), { id: "F1" }, "files_read is not a known key"],
  [
    "a key in camel case",
    answer().replace("failure_scenario", "failureScenario"),
    { failure_scenario: reportedFinding().failure_scenario },
    "was read as failure_scenario",
  ],
  ["a bad escape", withFinding({ claim: "X, not \\n" }).replace("X", "\\d+"), { claim: "\\d+, not \\n" }, "repaired"],
  ["a raw tab and line feed", withFinding({ claim: "X" }).replace("X", "a\tb\nc"), { claim: "a\tb\nc" }, "repaired"],
  ["trailing commas", answer().replace(/}$/, ",}").replace("}],", "},],"), { id: "F1" }, "repaired"],
])("a slip is read for what it means, with a warning: %s", (_, text, finding, warning) => {
  expect(checkAnswer(text, EXPECTED)).toMatchObject({
    status: "completed",
    result: { findings: [finding] },
    warnings: expect.arrayContaining([expect.stringContaining(warning)]),
  });
});

test.each<[string, boolean]>([
  [withFinding({ other_errors: [{ file: "a.js", line: 12, description: "SQL injection" }] }), true],
  [withFinding({ risks: ["SQLi"] }), true],
  [withFinding({ related: "a.js has an SQL injection" }), true],
  [withFinding({ cwe: "CWE-89", line: 3 }), false],
  [answer({ files_read: [{ path: "a.js", lines: 40 }] }), true],
  [answer({ angles_checked: ANGLES.map((angle) => ({ angle, result: "", issues: "none" })) }), true],
  [answer({ concerns: ["No issues found."], analysis: { search: { bugs: "N/A" } } }), true],
])("answer %# completes, and the gate shows its unknown key unless that is a label", (text, isShown) => {
  const checked = checkAnswer(text, EXPECTED);
  expect("warnings" in checked ? checked.warnings.join().includes(UNREAD_WARNING) : checked).toBe(isShown);
});

test("however an answer's syntax is damaged, it is invalid or keeps both of its defects", () => {
  const whole = JSON.stringify(
    { ...reviewResult(HEAD, [{}, { claim: "It leaks." }]), verdict: "no_blocking_findings" },
    null,
    1,
  );
  const marks = [...whole.matchAll(/[[\]{}",:]/g)].map(({ index }) => index);
  const damage = fc.tuple(
    fc.constantFrom(...marks),
    fc.constantFrom("", '"', "'", ",", "]", "}", "\\", "//", "/*", "\n"),
    fc.nat(1),
  );
  const property = fc.property(fc.array(damage, { minLength: 1, maxLength: 3 }), (edits) => {
    const text = edits.reduce((sofar, [at, put, cut]) => sofar.slice(0, at) + put + sofar.slice(at + cut), whole);
    const checked = checkAnswer(text, EXPECTED);
    if (checked.status === "completed")
      expect(checked.result.findings.map((each) => each.proposed_class)).toEqual(["defect", "defect"]);
  });
  fc.assert(property, { numRuns: 3000 });
});

test("a reviewer that could not review, or checked nothing, has failed", () => {
  expect(checkAnswer(answer({ verdict: "could_not_review" }), EXPECTED).status).toBe("failed");
  expect(
    checkAnswer(
      answer({ angles_checked: [], angles_unchecked: ANGLES.map((angle) => ({ angle, reason: "" })) }),
      EXPECTED,
    ).status,
  ).toBe("failed");
});

test("a recheck is matched to what was asked, and one that says present is never dropped", () => {
  const check = (...given: [string, string][]) =>
    checkAnswer(
      answer({
        findings: [],
        rechecks: given.map(([finding, verdict]) => ({ finding, verdict, reason: "" })),
        verdict: "no_blocking_findings",
      }),
      {
        ...EXPECTED,
        rechecksOn: ["01-candidate/a-F1", "01-candidate/a-F2", "02-fixes/a-F1"],
      },
    );
  expect(
    check(["02-fixes a-F1", "Fixed"], ["a-F2", "fixed"], ["01-candidate/a-F2", "present"], ["09-x/a-F9", "fixed"]),
  ).toMatchObject({
    result: {
      rechecks: [
        { finding: "01-candidate/a-F2", verdict: "present" },
        { finding: "02-fixes/a-F1", verdict: "fixed" },
      ],
    },
    warnings: expect.arrayContaining([expect.stringContaining("09-x/a-F9")]),
  });
  expect(check(["a-F1", "present"])).toMatchObject({ status: "invalid_output" });
});

test("a standpoint needs its report, and each criterion one verdict", () => {
  const asked = { ...EXPECTED, hasStandpoint: true, verdictsOn: ["AC-1", "AC-2"] };
  const statusWith = (report: unknown, ...ids: string[]) =>
    checkAnswer(
      answer({
        standpoint_report: report,
        criteria_verdicts: ids.map((criterion) => ({ criterion, verdict: "pass", reason: "" })),
      }),
      asked,
    ).status;
  const report = { checked: false, detail: "no time" };
  expect(statusWith(report, "AC-2", "AC-1")).toBe("completed");
  const refused = [
    statusWith(null, "AC-1", "AC-2"),
    statusWith(report, "AC-1"),
    statusWith(report, "AC-1", "AC-1", "AC-2"),
    statusWith(report, "AC-1", "AC-2", "AC-3"),
  ];
  expect(new Set(refused)).toEqual(new Set(["invalid_output"]));
});

test("the schema for vendors requires every key, allows no other and names no draft", () => {
  const objects: Record<string, unknown>[] = [];
  const text = JSON.stringify(schemaForReviewer({ hasStandpoint: true, verdictsOn: ["AC-1"] }), (_, value) => {
    if (value?.type === "object") objects.push(value);
    return value;
  });
  expect(text).not.toMatch(/\$schema|pattern|anyOf/);
  expect(objects).toHaveLength(6);
  for (const object of objects)
    expect(object).toMatchObject({ additionalProperties: false, required: Object.keys(asObject(object.properties)) });
});
