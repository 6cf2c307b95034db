import fc from "fast-check";
import { expect, test } from "vitest";
import type { ReportedFinding } from "../../src/formats/schemas/result.ts";
import { CLASSES, LINK_KINDS } from "../../src/formats/vocabulary.ts";
import { describeGate } from "../../src/gate/gate-file.ts";
import { totalGrowth } from "../../src/gate/growth.ts";
import { judgeGate } from "../../src/gate/judge.ts";
import { describeGateNotes } from "../../src/gate/notes.ts";
import { type ClassifyContext, classifyFindings, finaliseFindings } from "../../src/ledger/classify.ts";
import { pathsWithFolders } from "../../src/ledger/locations.ts";
import { parseReference } from "../../src/ledger/reference.ts";
import { seriesNameOf } from "../../src/ledger/series-name.ts";
import { gateCaseOf, recordedRoundOf, reviewerRecordOf, SOME_TIME } from "../helpers/records.ts";
import { reportedFinding } from "../helpers/reviewers.ts";

const tree = (...paths: string[]) => pathsWithFolders(paths.map((path) => ({ path })));
const rule = (name: string) => ({ names: [name, `/repo/${name}`], file_name: name.split("/").at(-1) ?? "", lines: 3 });
const CONTEXT: ClassifyContext = {
  places: {
    head: tree("src/a.js", "src/my file.js", "test/a.js", "head/inner.js", "결제.js".normalize("NFD")),
    base: tree("src/a.js", "src/gone.js"),
    documents: ["specs/SPEC.md", "a/RULES.md", "b/RULES.md"].map((name) => ({
      name,
      source: `/repo/${name}`,
      sha256: "",
    })),
  },
  links: {
    criteria_ids: ["AC-1", "AC-2"],
    rules: ["docs/AGENTS.md", "a/RULES.md", "b/RULES.md"].map(rule),
    headLines: new Map([
      ["src/a.js", 10],
      ["test/a.js", 10],
    ]),
  },
  isCheckPath: (path) => path.startsWith("test/"),
};

function classify(fields: Partial<ReportedFinding>) {
  const [finding] = classifyFindings("a", [reportedFinding({ location: "src/a.js:1", ...fields })], CONTEXT);
  if (!finding) throw new Error("A finding was lost.");
  return finding;
}

test.each([
  [" head/src/a.js:3-4 ", "src/a.js"],
  ["./src/a.js:3–4, and more", "src/a.js"],
  ["src/a.js:3; x", "src/a.js"],
  ["src/my file.js:2 near the top", "src/my file.js"],
  ["src/my file.js", "src/my file.js"],
  ["src/a.js in add()", "src/a.js"],
  ["src/gone.js:1", "src/gone.js"],
  ["base/src/gone.js", "src/gone.js"],
  ["head/head/inner.js", "head/inner.js"],
  ["head/src/", "src"],
  ["head/", ""],
  ["SPEC.md:2", "specs/SPEC.md"],
  ["/repo/specs/SPEC.md", "specs/SPEC.md"],
  ["결제.js:1", "결제.js".normalize("NFD")],
])("the location %j names %j", (location, path) => {
  expect(classify({ location })).toMatchObject({ path, location_unreadable: false });
});

test.each([
  "",
  "src/a.js:0",
  "src/a.js:4-3",
  "src/a.js:3:7",
  "src/a.js:3.",
  "src/a.js.",
  "head/src/gone.js",
  "base/SPEC.md",
  "RULES.md",
  "head/./src/a.js",
  "nowhere.js",
  "/etc/src/a.js:1",
  "b/src/gone.js:1",
])("the location %j is unreadable", (location) =>
  expect(classify({ location })).toMatchObject({
    path: "",
    location_unreadable: true,
    class_reason: expect.stringMatching(/^unreadable location/),
  }),
);

test.each<[ReportedFinding["link_kind"], string, boolean]>([
  ["criterion", "(AC-1, AC-2)를", true],
  ["criterion", "AC-1 and AC-3", false],
  ["criterion", "AC-12", false],
  ["criterion", "XAC-1 AC-1a", false],
  ["rule", "AGENTS.md:3", true],
  ["rule", "head/a/RULES.md second rule", true],
  ["rule", "AGENTS.md:4", false],
  ["rule", "RULES.md", false],
  ["rule", "src/a.js", false],
  ["contract", "AGENTS.md", true],
  ["contract", "./src/a.js:9-10", true],
  ["contract", "src/a.js:11", false],
  ["contract", "base/src/a.js", false],
  ["contract", "src", false],
  ["none", "AC-1", false],
])("the %s link %j is confirmed: %s", (link_kind, link, isConfirmed) => {
  expect(classify({ link_kind, link })).toMatchObject({
    claimed_link_kind: link_kind,
    claimed_link: link,
    ...(isConfirmed ? { link_kind, link } : { link_kind: "none", link: "" }),
  });
});

test.each([
  ["/tmp/spar-tmp-1-a-b/shared/head/src/a.js:3", "head/src/a.js:3"],
  ["/home/head/repo/docs/reviews/x/01-candidate/native/workspace/base/src/gone.js:3-4", "base/src/gone.js:3-4"],
  ["file:///tmp/w/head/src/a.js#L3", "head/src/a.js:3"],
  ["b/src/a.js:1", "head/src/a.js:1"],
  ["a/src/gone.js:1", "base/src/gone.js:1"],
  ["src/a.js#L2", "src/a.js:2"],
  ["head/src/a.js#L2-L4", "head/src/a.js:2-4"],
  ["`src/a.js:2`", "src/a.js:2"],
  ["`src/my file.js`:2", "src/my file.js:2"],
  ["[a.js](/tmp/w/head/src/a.js:2)", "head/src/a.js:2"],
  ["src/a.js, lines 2 to 4", "src/a.js:2-4"],
  ["src/a.js (line 2)", "src/a.js:2"],
])("the location %j is %j in our spelling", (written, location) => {
  expect(classify({ location: written })).toMatchObject({
    location,
    claimed_location: written,
    path: /src\/.*js/.exec(location)?.[0],
  });
});

test.each<[ReportedFinding["link_kind"], string]>([
  ["criterion", "FR-002"],
  ["criterion", "ac-2"],
  ["criterion", ""],
  ["rule", "CLAUDE.md:3"],
  ["rule", "spar-rules.md: no security hole"],
  ["contract", "src/a.js:999"],
])("the %s link %j cannot be confirmed, and softens nothing", (link_kind, link) => {
  const inCheck = { link_kind, link, location: "test/a.js:1" };
  expect([
    classify({ link_kind, link }),
    classify({ ...inCheck, check_impact: "contract_violation" }),
    classify({ ...inCheck, proposed_class: "requirement-question" }),
  ]).toMatchObject([{ class: "defect", link: "" }, { class: "defect" }, { class: "requirement-question" }]);
});

const IN_CHECK = { location: "test/a.js:1" };
const UNLINKED = { link_kind: "none" } as const;
const QUESTION = { proposed_class: "requirement-question" } as const;

test.each<[string, Partial<ReportedFinding>, string]>([
  ["1", { ...IN_CHECK, ...UNLINKED, proposed_class: "note", check_impact: "false_pass" }, "defect"],
  ["1", { ...IN_CHECK, check_impact: "meaning_inverted" }, "defect"],
  ["2", { ...IN_CHECK, check_impact: "contract_violation" }, "defect"],
  ["3a", { ...IN_CHECK, ...QUESTION }, "requirement-question"],
  ["3b", { ...IN_CHECK, ...QUESTION, link_kind: "contract", link: "test/a.js" }, "hardening"],
  ["3b", { ...IN_CHECK, ...UNLINKED, check_impact: "contract_violation", regression: "yes" }, "hardening"],
  ["4", { ...QUESTION, ...UNLINKED, regression: "yes" }, "requirement-question"],
  ["5", { ...UNLINKED, proposed_class: "note", regression: "yes" }, "defect"],
  ["6", { ...UNLINKED, regression: "yes", introduced_by_change: "unknown" }, "note"],
  ["6, not when unreadable", { ...UNLINKED, location: "?" }, "defect"],
  ["6, not when major", { ...UNLINKED, severity: "major" }, "defect"],
  ["6, when minor", { ...UNLINKED, severity: "minor" }, "note"],
  ["critical, in a check path", { ...IN_CHECK, ...UNLINKED, severity: "critical" }, "defect"],
  ["major, in a check path", { ...IN_CHECK, severity: "major" }, "hardening"],
  ["7", { proposed_class: "hardening", check_impact: "false_pass" }, "hardening"],
])("class rule %s", (_, fields, expected) => expect(classify(fields).class).toBe(expected));

test("only hardening with a readable location is deferred at once", () => {
  const findings = [
    classify({ proposed_class: "hardening" }),
    classify({ proposed_class: "hardening", location: "?" }),
    classify({}),
  ];
  expect(finaliseFindings(findings).ledger).toMatchObject([{ auto: true, disposition: "defer" }]);
});

test("an unreadable location never gives a milder class to what would be a defect anywhere", () => {
  const answer = fc.constantFrom("yes", "no", "unknown");
  const claim = fc.record({
    proposed_class: fc.constantFrom(...CLASSES),
    check_impact: fc.constantFrom("false_pass", "meaning_inverted", "contract_violation", "none"),
    introduced_by_change: answer,
    regression: answer,
    link_kind: fc.constantFrom("criterion", "contract", "none"),
    link: fc.constantFrom("AC-1", "AC-9", "test/a.js", "src/a.js"),
  });
  const property = fc.property(claim, fc.constantFrom("src/a.js", "test/a.js", "SPEC.md"), (fields, location) => {
    if (classify({ ...fields, location }).class === "defect")
      expect(classify({ ...fields, location: "nowhere:0" }).class).toBe("defect");
  });
  fc.assert(property, { numRuns: 2000 });
});

test("however a reported defect's link and location are spelt, the gate blocks or names it", () => {
  const spelt = (...parts: string[]) =>
    fc
      .array(fc.oneof(fc.constantFrom(...parts), fc.string({ maxLength: 2 })), { maxLength: 3 })
      .map((words) => words.join(""));
  const claim = fc.record({
    location: spelt("src/a.js", "test/a.js", "SPEC.md", "b/", "/tmp/head/", "`", ":1", "#L2", " line 3"),
    link_kind: fc.constantFrom(...LINK_KINDS),
    link: spelt("AC-1", "ac-2", "FR-002", "AGENTS.md", "test/a.js", ":3", ": no hole"),
    check_impact: fc.constantFrom("none", "contract_violation"),
    regression: fc.constantFrom("yes", "no"),
  });
  const outcomes = new Set<string>();
  const property = fc.property(claim, (fields) => {
    const reviewers = { a: reviewerRecordOf("a", "completed") };
    const gateCase = gateCaseOf(
      [recordedRoundOf({ base: "c0", head: "c1", reviewers }, finaliseFindings([classify(fields)]))],
      "c1",
    );
    const judgment = judgeGate(gateCase);
    const gate = describeGate(gateCase, judgment, { growth: totalGrowth([]), previousDigest: null, now: SOME_TIME });
    const told = gate.state === "blocked" ? gate.reasons : describeGateNotes(gate, judgment);
    expect(told.join("\n")).toMatch(/defect a-F1 is open|a-F1 was reported as a defect/);
    outcomes.add(gate.demoted_findings?.[0]?.class ?? gate.state);
  });
  fc.assert(property, { numRuns: 2000 });
  expect([...outcomes].sort()).toEqual(["blocked", "hardening", "note"]);
});

test("the reference parser takes any text, and gives only lines that make sense", () => {
  const text = fc
    .array(
      fc.oneof(
        fc.constantFrom("head/", "./", ":", "-", "–", "0", "7", " ", "\n", "a"),
        fc.string({ unit: "binary", maxLength: 3 }),
      ),
    )
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (each) =>
      parseReference(each, "location").every(({ lines }) => !lines || (lines.from >= 1 && lines.from <= lines.to)),
    ),
    { numRuns: 2000 },
  );
  expect(parseReference(`${":1".repeat(500_000)}x`, "link")).toHaveLength(1);
});

test("each branch has a series name of its own, which is one safe folder name", () => {
  expect(["feature/login", "a+b", "-x", "기능", "a%2Bb"].map(seriesNameOf)).toEqual([
    "feature+login",
    "a%2Bb",
    "%2Dx",
    "기능",
    "a%252Bb",
  ]);
  const branch = fc
    .array(fc.constantFrom("a", "/", "+", "%", "2B", ".", "@", "=", "한".repeat(40)), { minLength: 1, maxLength: 5 })
    .map((parts) => parts.join(""));
  const property = fc.property(branch, branch, (a, b) => {
    expect(seriesNameOf(a) === seriesNameOf(b)).toBe(a === b);
    expect(seriesNameOf(a)).toMatch(/^[^./@-][^/]*$/);
    expect(Buffer.byteLength(seriesNameOf(a))).toBeLessThanOrEqual(200);
  });
  fc.assert(property, { numRuns: 1000 });
});
