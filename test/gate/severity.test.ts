import fc from "fast-check";
import { expect, test } from "vitest";
import { verifySeries } from "../../src/ci/verify.ts";
import type { FullPolicy } from "../../src/config/policy-keys.ts";
import type { Finding } from "../../src/formats/schemas/findings.ts";
import type { LedgerLine } from "../../src/formats/schemas/ledger.ts";
import type { Severity } from "../../src/formats/vocabulary.ts";
import { RECHECK_VERDICTS, REVIEWER_STATUSES, SEVERITIES } from "../../src/formats/vocabulary.ts";
import { judgeGate } from "../../src/gate/judge.ts";
import { appealKey } from "../../src/ledger/appeals.ts";
import { unique } from "../../src/support/collections.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { makeProject } from "../helpers/project.ts";
import {
  DEFAULT_POLICY,
  findingOf,
  gateCaseOf,
  recordedRoundOf,
  reviewerRecordOf,
  SOME_TIME,
} from "../helpers/records.ts";
import { expectToMatchSchema } from "../helpers/schemas.ts";

const PROJECT_FILE = ".jaekit/spar.toml";
const reviewers = { a: reviewerRecordOf("a", "completed") };

function judge(findings: Finding[], ledger: LedgerLine[], policy: Partial<FullPolicy>) {
  const recorded = recordedRoundOf({ base: "c0", head: "c1", reviewers }, { findings, ledger });
  return judgeGate({ ...gateCaseOf([recorded], "c1"), policy: { ...DEFAULT_POLICY, ...policy } });
}

test.each<[Partial<Finding>, string]>([
  [{ severity: "minor" }, "minor"],
  [{ severity: "major" }, "major minor"],
  [{}, "major minor"],
  [{ severity: "major", introduced_by_change: "unknown" }, "major minor"],
  [{ severity: "major", introduced_by_change: "no" }, "minor"],
  [{ severity: "critical", introduced_by_change: "no" }, "critical major minor"],
  [{ severity: "minor", class: "requirement-question", introduced_by_change: "no" }, "critical major minor"],
  [{ severity: "critical", class: "note" }, ""],
])("%j blocks under: %s", (fields, bars) => {
  const blocksUnder = (block_on: Severity) => judge([findingOf("a-F1", fields)], [], { block_on }).state === "blocked";
  expect(SEVERITIES.filter(blocksUnder).join(" ")).toBe(bars);
});

const IDS = ["a-F1", "a-F2", "a-F3"];
const someFindings = fc
  .array(
    fc.record({
      class: fc.constantFrom("defect", "defect", "requirement-question", "note"),
      severity: fc.constantFrom(undefined, ...SEVERITIES),
      introduced_by_change: fc.constantFrom("yes", "no", "unknown"),
      group: fc.constantFrom("a-F1", "a-F2"),
    }),
    { minLength: 1, maxLength: 3 },
  )
  .map((all) => all.map((fields, index) => findingOf(IDS[index] ?? "", fields)));
const someLine = fc.record({
  finding: fc.constantFrom(...IDS),
  disposition: fc.constantFrom("reject", "reject", "duplicate"),
  evidence: fc.constantFrom("no", "it is checked"),
  of: fc.constantFrom(...IDS),
  auto: fc.constant(false),
  recorded_at: fc.constant(SOME_TIME),
});

test("a stricter block_on never passes what a looser one blocks", () => {
  const patterns = new Set<string>();
  const property = fc.property(
    someFindings,
    fc.array(someLine, { maxLength: 4 }),
    fc.boolean(),
    (findings, ledger, require_appeal) => {
      const passes = SEVERITIES.map((block_on) =>
        Number(judge(findings, ledger, { block_on, require_appeal }).state === "complete"),
      );
      patterns.add(passes.join(""));
    },
  );
  fc.assert(property, { numRuns: 2000 });
  expect([...patterns].sort()).toEqual(["000", "100", "110", "111"]);
});

test("no failed, undecided or missing appeal closes anything", () => {
  const undecided = fc.oneof(
    fc.record({
      status: fc.constantFrom(...REVIEWER_STATUSES.filter((status) => status !== "completed")),
      verdict: fc.constantFrom(...RECHECK_VERDICTS),
    }),
    fc.record({ status: fc.constant("completed" as const), verdict: fc.constantFrom("unknown", "fixed", "present") }),
  );
  const appealLine = fc.tuple(someLine, undecided).map(
    ([line, ending]): LedgerLine => ({
      ...line,
      finding: appealKey(line.finding),
      appeal: { reviewer: "b", preset: "command", reason: "", ...ending },
    }),
  );
  const property = fc.property(
    someFindings,
    fc.array(fc.oneof(someLine, appealLine), { maxLength: 8 }),
    (findings, ledger) => {
      const closedIds = (lines: LedgerLine[], require_appeal: boolean) =>
        judge(findings, lines, { require_appeal }).rounds.flatMap(({ states }) =>
          states.filter((each) => each.isClosed && each.class === "defect").map(({ id }) => id),
        );
      expect(closedIds(ledger, true)).toEqual([]);
      expect(
        closedIds(
          ledger.filter((line) => !("appeal" in line)),
          false,
        ),
      ).toEqual(expect.arrayContaining(closedIds(ledger, false)));
    },
  );
  fc.assert(property, { numRuns: 2000 });
});

test("every view puts the worst first, and shows an advisory defect", async () => {
  const project = makeProject({
    change: {
      "a.js": "// BUG(minor): a typo\n",
      "b.js": "// BUG(major): it rounds down\n",
      "c.js": "// BUG(critical): it leaks\n",
    },
  });
  const inOrder = /a-F3.*a-F2.*a-F1/s;
  expect((await project.ok("run")).stdout).toMatch(inOrder);
  const reports = ["md", "html", "json", "sarif", "rdjson", "github"].map((format) => `report --format ${format}`);
  for (const view of ["run --json", "status", "gate", "summary", ...reports]) {
    const { stdout } = await project.spar(...view.split(" "));
    expect(unique(stdout.match(/a-F\d/g) ?? []), view).toEqual(["a-F3", "a-F2", "a-F1"]);
  }
  expect((await gateOf(project)).reasons.join()).not.toContain("block_on");

  for (const id of ["a-F2", "a-F3"]) await project.ok("triage", id, "reject", "--evidence", "it is meant to");
  expect((await gateOf(project)).reasons).toEqual([
    expect.stringMatching(/a-F1 is open \(minor\).*block_on = "major"/),
  ]);

  project.write({ [PROJECT_FILE]: 'block_on = "major"\n' });
  const gate = await project.gate();
  expectToMatchSchema("gate", gate);
  expect(gate).toMatchObject({
    state: "complete",
    open_findings: [],
    advisory_findings: [{ id: "a-F1", class: "defect", severity: "minor" }],
  });
  for (const view of ["run", "status", "gate", "summary", ...reports])
    expect((await project.ok(...view.split(" "))).stdout, view).toMatch(/advisory.*a typo|a typo.*advisory/s);
  expect(await verifySeries({ base: "main" }, project.host)).toMatchObject({
    state: "blocked",
    open_findings: [{ id: "a-F1" }],
  });
});

test("verify applies the base's block_on, whatever the round was held under", async () => {
  const project = makeProject({
    base: { [PROJECT_FILE]: 'block_on = "major"\n' },
    change: { "a.js": "// BUG(minor): a typo\n", [PROJECT_FILE]: "" },
  });
  await runRoundIn(project);
  expect([(await gateOf(project)).state, await verifySeries({ base: "main" }, project.host)]).toMatchObject([
    "blocked",
    { passed: true, notes: [expect.stringContaining("minor defect a-F1 is advisory")] },
  ]);
});

test.each([
  ["candidate", false],
  ["fixes", true],
  ["plan-delta", true],
] as const)("a major defect that the base of a %s round has too blocks: %s", (stage, isOpen) => {
  const findings = [findingOf("a-F1", { severity: "major", introduced_by_change: "no" })];
  const gateCase = gateCaseOf([recordedRoundOf({ stage, reviewers }, { findings })], "c1");
  const { rounds } = judgeGate({ ...gateCase, policy: { ...DEFAULT_POLICY, block_on: "major" } });
  expect(rounds[0]?.states).toMatchObject([{ isOpen }]);
});
