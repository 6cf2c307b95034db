import { expect, test } from "vitest";
import { parseSince } from "../../src/cli/spar/stats/since.ts";
import type { ReviewerConfig } from "../../src/formats/schemas/config.ts";
import type { Finding } from "../../src/formats/schemas/findings.ts";
import type { Appeal, LedgerLine } from "../../src/formats/schemas/ledger.ts";
import type { ReviewerRecord, Round } from "../../src/formats/schemas/round.ts";
import type { ReviewerStatus } from "../../src/formats/vocabulary.ts";
import type { RecordedRound } from "../../src/ledger/series.ts";
import { NO_RECORDS } from "../../src/ledger/sharing/records.ts";
import { tallySeries } from "../../src/report/stats/tally.ts";
import { findingOf, recordedRoundOf, reviewerRecordOf, SOME_TIME } from "../helpers/records.ts";

const attempt = (status: ReviewerStatus, part?: number) => ({ model: "", status, elapsed_seconds: 1, part });
const part = (part: number, status: ReviewerStatus, kept?: true) => ({
  part,
  status,
  kept,
  sha256: `${part}`,
  files: 1,
});
const usage = (cost_usd?: number) => ({ input_tokens: 1, cached_input_tokens: 0, output_tokens: 1, cost_usd });
const defect = (id: string, group = id, fields: Partial<Finding> = {}) => findingOf(id, { group, ...fields });
const tally = (...rounds: RecordedRound[]) => tallySeries([{ ...NO_RECORDS, rounds }]);

function review(name: string, status: ReviewerStatus = "completed", fields: Partial<ReviewerRecord> = {}) {
  return { ...reviewerRecordOf(name, status), attempts: [attempt(status)], ...fields };
}

function roundBy(reviews: ReviewerRecord[], rest: Partial<RecordedRound> = {}, fields: Partial<Round> = {}) {
  return recordedRoundOf({ reviewers: Object.fromEntries(reviews.map((each) => [each.name, each])), ...fields }, rest);
}

function line(finding: string, disposition: LedgerLine["disposition"], fields: Partial<LedgerLine> = {}): LedgerLine {
  const needs = { commit: "c1", failed_before: "red", passed_after: "green" };
  const terms = disposition === "fix" ? needs : { evidence: "it is meant so" };
  return { finding, disposition, auto: false, recorded_at: SOME_TIME, ...terms, ...fields };
}

function appeal(finding: string, verdict: Appeal["verdict"], fields: Partial<Appeal> = {}, recorded_at = SOME_TIME) {
  const ruling = { reviewer: "judge", preset: "command", status: "completed", verdict, reason: "", ...fields } as const;
  return line(`appeal:${finding}`, "reject", { appeal: ruling, recorded_at });
}

test.each<[string, ReviewerStatus, Partial<ReviewerRecord>, [number, number, number | null, number]]>([
  ["a priced review", "completed", { usage: usage(0.5) }, [1, 0, 0.5, 0]],
  ["tokens without a price", "completed", { usage: usage() }, [1, 0, null, 1]],
  ["a refusal that was free", "unavailable", { usage: usage(0) }, [1, 1, 0, 0]],
  [
    "a fallback",
    "completed",
    { attempts: [attempt("unavailable"), attempt("completed")], usage: usage(1) },
    [2, 1, 1, 1],
  ],
  ["an answer that was thrown away", "workspace_modified", { attempts: [attempt("completed")] }, [1, 1, null, 1]],
  ["a call of a killed run", "failed", { attempts: [] }, [1, 1, null, 1]],
  [
    "a route that spar refused",
    "unavailable",
    { attempts: [{ ...attempt("unavailable"), not_started: true }] },
    [0, 0, 0, 0],
  ],
  [
    "a missing program in an older record",
    "unavailable",
    { attempts: [{ ...attempt("unavailable"), reason: "codex is not installed" }] },
    [0, 0, 0, 0],
  ],
  ["a native reviewer that has not answered", "pending", { attempts: [] }, [0, 0, 0, 0]],
  [
    "parts, of which one is kept from an earlier round",
    "timed_out",
    {
      parts: [part(1, "completed", true), part(2, "completed"), part(3, "timed_out")],
      attempts: [attempt("completed", 2), attempt("timed_out", 3)],
      usage: usage(2),
    },
    [2, 1, 2, 1],
  ],
])("calls, failures, cost and unknown costs of %s", (_, status, fields, expected) => {
  const { calls, failed_calls, cost_usd, calls_of_unknown_cost } = tally(roundBy([review("a", status, fields)]));
  expect([calls, failed_calls, cost_usd, calls_of_unknown_cost]).toEqual(expected);
});

test("a free refusal does not make an unknown cost zero", () => {
  expect(tally(roundBy([review("a", "unavailable", { usage: usage(0) }), review("b")])).cost_usd).toBeNull();
});

test("an appeal is one call of its judge, however many rejections it hears", () => {
  const findings = ["a-F1", "a-F2", "a-F3"].map((id) => defect(id));
  const ledger = [
    ...findings.map(({ id }) => line(id, "reject")),
    appeal("a-F1", "present", { usage: usage(0.25) }),
    appeal("a-F2", "mistaken"),
    appeal("a-F3", "unknown", { status: "timed_out" }, "2026-01-02T00:00:00Z"),
  ];
  expect(tally(roundBy([review("a")], { findings, ledger })).reviewers).toMatchObject([
    { name: "a", calls: 1, defects: { found: 3, open: 1, rejected: 2, judged_real: 1, judged_mistaken: 1 } },
    { name: "judge", calls: 2, appeal_calls: 2, failed_calls: 1, cost_usd: 0.25, calls_of_unknown_cost: 1 },
  ]);
});

test("a shared defect counts once in all, and for each who found it; a duplicate shares its original's fate", () => {
  const findings = [
    ...[defect("a-F1"), defect("b-F1", "a-F1")],
    ...[defect("a-F2"), defect("b-F2")],
    ...[defect("a-F3"), defect("b-F3", "a-F3", { class: "note" })],
    ...[defect("a-F4"), defect("a-F5"), defect("b-F4", "b-F4", { class: "hardening" })],
  ];
  const ledger = [
    ...["a-F1", "a-F2", "a-F4"].map((id) => line(id, "fix")),
    line("b-F1", "duplicate", { of: "a-F1" }),
    line("b-F2", "duplicate", { of: "a-F2" }),
    line("a-F3", "defer", { to: "later", user_quote: "later" }),
    line("a-F5", "reject"),
  ];
  expect(tally(roundBy([review("a"), review("b")], { findings, ledger }))).toMatchObject({
    changes: { reviewed: 1, blocked: 1, with_fixed_defect: 1 },
    defects: { found: 5, fixed: 3, deferred: 1, rejected: 1, open: 0 },
    reviewers: [
      { defects: { found: 5, fixed: 3 }, alone: { rounds: 1, found: 2, fixed: 1 } },
      { defects: { found: 2, fixed: 2 }, alone: { rounds: 1, found: 0, fixed: 0 } },
    ],
  });
});

test("nobody is alone beside a reviewer that failed, and a rerun is compared with its round", () => {
  const other = { path: "lib.js", claim: "the cache never expires", failure_scenario: "stale prices" };
  const first = roundBy([review("a"), review("b", "failed")], {
    findings: [defect("a-F1"), defect("a-F2", "a-F2", other)],
  });
  const rerun = roundBy([review("b")], { findings: [defect("b-F1")] }, { sequence: 2, counted: false });
  expect(tally(first).reviewers).toMatchObject([{ alone: null }, { alone: null }]);
  expect(tally(first, rerun)).toMatchObject({
    calls: 3,
    defects: { found: 2 },
    reviewers: [{ alone: { rounds: 1, found: 1 } }, { alone: { rounds: 1, found: 0 } }],
  });
});

test("a fix that a later round found missing is not counted as one, whatever --since is", () => {
  const first = roundBy([review("a")], { findings: [defect("a-F1")], ledger: [line("a-F1", "fix")] });
  const finding = `${first.name}/a-F1`;
  const later = roundBy(
    [review("a", "completed", { rechecks: [{ finding, verdict: "present", reason: "" }] })],
    {},
    {
      sequence: 2,
      head: "c1",
      started_at: "2026-02-01T00:00:00Z",
      rechecks_on: [{ finding, sequence: 1, started_at: SOME_TIME }],
    },
  );
  const since = (day: string) => tallySeries([{ ...NO_RECORDS, rounds: [first, later] }], parseSince(day));
  expect(since("2026-01-01")).toMatchObject({ rounds: 2, defects: { fixed: 0, open: 1 } });
  expect(since("2026-02-01")).toMatchObject({ rounds: 1, changes: { reviewed: 1, blocked: 0 }, defects: { found: 0 } });
  expect(since("2026-02-02")).toMatchObject({ series: 0, rounds: 0, reviewers: [] });
});

test("a defect that a judge finds fixed on appeal is fixed, and so is its duplicate", () => {
  const ledger = [
    line("a-F1", "reject"),
    appeal("a-F1", "fixed", { head: "c1" }),
    line("b-F1", "duplicate", { of: "a-F1" }),
  ];
  const fixed = { defects: { fixed: 1, rejected: 0, judged_mistaken: 0 } };
  expect(
    tally(roundBy([review("a"), review("b")], { findings: [defect("a-F1"), defect("b-F1")], ledger })),
  ).toMatchObject({
    ...fixed,
    changes: { with_fixed_defect: 1 },
    reviewers: [fixed, fixed, { name: "judge" }],
  });
});

test("--since between a round and its rerun counts only the rerun, and still compares the two", () => {
  const other = { path: "lib.js", claim: "the cache never expires", failure_scenario: "stale prices" };
  const first = roundBy([review("a"), review("b", "failed"), review("c", "failed")], {
    findings: [defect("a-F1"), defect("a-F2", "a-F2", other)],
  });
  const later = { sequence: 2, counted: false, started_at: "2026-03-01T00:00:00Z" };
  for (const reviews of [[review("b"), review("c")], [review("b")]]) {
    const rerun = roundBy(reviews, { findings: [defect("b-F1")] }, later);
    const stats = tallySeries([{ ...NO_RECORDS, rounds: [first, rerun] }], parseSince("2026-03-01"));
    expect(stats).toMatchObject({ rounds: 1, calls: reviews.length, defects: { found: 1 } });
    expect(stats.reviewers[0]).toMatchObject({ name: "b", defects: { found: 1 }, alone: { rounds: 1, found: 0 } });
  }
});

test.each<[string, string, Partial<ReviewerConfig>, string[]]>([
  ["an extra seat of persist is its reviewer", "persist", { timeout_seconds: 2 }, ["a", "b"]],
  ["another model under such a name is not", "persist", { model: "other" }, ["a", "a-2", "b"]],
  ["nor is a required reviewer", "persist", { required: true }, ["a", "a-2", "b"]],
  ["nor is one in an ordinary round", "", {}, ["a", "a-2", "b"]],
])("%s", (_, label, differences, names) => {
  const findings = [defect("a-F1"), defect("a-2-F1", "a-F1", { reviewer: "a-2" })];
  const ledger = findings.map(({ id }) => line(id, "fix"));
  const final = roundBy([review("a"), review("b"), review("a-2")], { findings, ledger }, { label });
  const a = { name: "a", preset: "claude", isolation: "verified", required: true, timeout_seconds: 1 } as const;
  final.round.config.reviewers = [a, { ...a, name: "b" }, { ...a, name: "a-2", required: false, ...differences }];
  const { reviewers } = tally(final);
  expect(reviewers.map(({ name }) => name)).toEqual(names);
  expect(reviewers[0]).toMatchObject(
    names.includes("a-2")
      ? { calls: 1, alone: { fixed: 0 } }
      : { calls: 2, defects: { found: 1 }, alone: { fixed: 1 } },
  );
});

test("a rerun completes a review with the parts that it keeps, also from before --since", () => {
  const first = roundBy([review("a"), review("b", "failed", { parts: [part(1, "completed"), part(2, "failed")] })]);
  const rest = review("b", "completed", { parts: [part(1, "completed", true), part(2, "completed")] });
  const rerun = roundBy([rest], {}, { sequence: 2, counted: false, started_at: "2026-03-01T00:00:00Z" });
  const { changes, reviewers } = tallySeries([{ ...NO_RECORDS, rounds: [first, rerun] }], parseSince("2026-03-01"));
  expect([changes.reviewed, reviewers[0]?.alone?.rounds]).toEqual([1, 1]);
});

test("an advisory defect blocks nothing, and a failed review is no review", () => {
  const minor = roundBy([review("a")], { findings: [defect("a-F1", "a-F1", { severity: "minor" })] });
  minor.round.config.block_on = "major";
  expect(tally(minor).changes).toMatchObject({ reviewed: 1, blocked: 0 });
  expect(tally(roundBy([review("a", "timed_out")])).changes).toMatchObject({ reviewed: 0, not_reviewed: 1 });
});

test.each([
  ["completed", 1],
  ["timed_out", 0],
] as const)("a carried round whose reviewer has %s is %i reused review", (status, whole) => {
  const only = roundBy([review("a", status)]);
  expect(tallySeries([{ ...NO_RECORDS, rounds: [only] }], undefined, [only.round.head]).carried.whole).toBe(whole);
});

test("a review in parts that a rerun completed is reused like any other", () => {
  const first = roundBy([review("a", "failed", { parts: [part(1, "completed"), part(2, "failed")] })]);
  const rest = review("a", "completed", { parts: [part(1, "completed", true), part(2, "completed")] });
  const rerun = roundBy([rest], {}, { sequence: 2, counted: false });
  expect(tallySeries([{ ...NO_RECORDS, rounds: [first, rerun] }], undefined, [rerun.round.head]).carried.whole).toBe(1);
});

test("a partial round's rerun carries nothing more", () => {
  const carried_from = { head: "c1", files: ["a", "b"], withdrawn: [] };
  const rounds = [true, false].map((counted, index) => roundBy([], {}, { sequence: index + 1, counted, carried_from }));
  expect(tally(...rounds).carried).toEqual({ whole: 0, rounds: 1, files: 2 });
});

test.each([
  ["2026-03-01", "2026-03-01T00:00:00.000Z"],
  ["2026-03-01T00:30+01:00", "2026-02-28T23:30:00.000Z"],
  ["2024-02-29T10:00:00.5Z", "2024-02-29T10:00:00.500Z"],
])("--since %s", (text, moment) => expect(parseSince(text).toISOString()).toBe(moment));

test.each([
  ["03/04/2026", "is ambiguous"],
  ["2026-03-01T09:00", "no time zone"],
  ["2026-02-30", "does not exist"],
  ["2026-13-01", "does not exist"],
  ["2026-03-01T25:00Z", "does not exist"],
  ["last week", "is not a date"],
  ["2026", "is not a date"],
  ["", "is not a date"],
])("--since %j is refused", (text, problem) => expect(() => parseSince(text)).toThrow(problem));
