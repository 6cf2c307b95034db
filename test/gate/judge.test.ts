import fc from "fast-check";
import { expect, test } from "vitest";
import { mapPolicy, policyKey } from "../../src/config/policy-keys.ts";
import type { LedgerLine } from "../../src/formats/schemas/ledger.ts";
import type { ReviewerStatus } from "../../src/formats/vocabulary.ts";
import type { GateCase } from "../../src/gate/gate-case.ts";
import { judgeGate } from "../../src/gate/judge.ts";
import { findingStates } from "../../src/ledger/finding-states.ts";
import type { RecordedRound } from "../../src/ledger/series.ts";
import { findingOf, recordedRoundOf, reviewerRecordOf, SOME_TIME, seriesOf } from "../helpers/records.ts";

const COMMITS = ["c0", "c1", "c2", "c3"];
const DEFAULTS = mapPolicy((key) => policyKey(key).byDefault);
const REVIEWERS = ["a", "b"];

const mostly = <T>(usual: T, ...others: T[]) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 5 }, fc.constantFrom(...others));
const line = (finding: string, fields: Partial<LedgerLine>): LedgerLine => ({
  finding,
  disposition: "reject",
  auto: false,
  recorded_at: SOME_TIME,
  ...fields,
});

/** Mostly a history that could pass, with any of its parts free to go wrong. */
const history = fc.array(
  fc.record({
    move: fc.constantFrom("candidate", "fixes", "fixes", "rerun", "plan"),
    head: fc.constantFrom("c1", "c2", "c3"),
    strayBase: mostly<string | undefined>(undefined, ...COMMITS),
    statuses: fc.tuple(
      ...REVIEWERS.map(() => mostly<ReviewerStatus | "left out">("completed", "failed", "pending", "left out")),
    ),
    waived: fc.subarray(REVIEWERS),
    defect: mostly("none", "open", "rejected", "own duplicate"),
  }),
  { maxLength: 4 },
);
type History = typeof history extends fc.Arbitrary<infer T> ? T : never;

function roundsOf(moves: History): RecordedRound[] {
  const rounds: RecordedRound[] = [];
  for (const [index, { move, head, strayBase, statuses, waived, defect }] of moves.entries()) {
    const previous = rounds.at(-1)?.round;
    const stage = move === "rerun" ? "candidate" : move;
    const subject =
      move === "rerun" && previous
        ? {
            stage: previous.stage,
            base: previous.base,
            head: previous.head,
            packet_sha256: previous.packet_sha256,
            counted: false,
          }
        : {
            stage,
            base: strayBase ?? (stage === "fixes" && previous ? previous.head : "c0"),
            head,
            packet_sha256: `packet ${index}`,
          };
    const records = statuses.flatMap((status, at) =>
      status === "left out" ? [] : [reviewerRecordOf(REVIEWERS[at] ?? "", status)],
    );
    const recorded = recordedRoundOf({
      ...subject,
      sequence: index + 1,
      reviewers: Object.fromEntries(records.map((record) => [record.name, record])),
    });
    recorded.round.config.configured_required = REVIEWERS.map((name) => ({ name, preset: "command" }));
    recorded.waivers = waived.map((reviewer) => ({
      round: recorded.name,
      reviewer,
      preset: "command",
      status: "failed",
      user_quote: "go on",
      recorded_at: SOME_TIME,
    }));
    if (defect !== "none") recorded.findings = [findingOf("a-F1")];
    if (defect === "rejected") recorded.ledger = [line("a-F1", { evidence: "no" })];
    if (defect === "own duplicate") recorded.ledger = [line("a-F1", { disposition: "duplicate", of: "a-F1" })];
    rounds.push(recorded);
  }
  return rounds;
}

function judge(rounds: RecordedRound[], head: string, fields: Partial<GateCase> = {}) {
  const scope = { kind: "series", start: { commit: "c0", branch: "main" } } as const;
  return judgeGate({
    scope,
    rounds,
    series: [seriesOf(rounds)],
    damage: [],
    head,
    existingCommits: new Set(COMMITS),
    fixesInHead: new Set(),
    notReviewed: [],
    policy: DEFAULTS,
    trustsRecordedCaps: true,
    ...fields,
  });
}

test.each(["series", "list"])(
  "a complete %s has no open defect, no unfinished reviewer and no unreviewed commit",
  (kind) => {
    let complete = 0;
    const property = fc.property(history, fc.constantFrom("c1", "c2", "c3"), (moves, head) => {
      const rounds = roundsOf(moves);
      if (judge(rounds, head, kind === "list" ? { scope: { kind } } : {}).state !== "complete") return;
      complete++;
      expect(moves.filter(({ defect }) => defect === "open" || defect === "own duplicate")).toEqual([]);
      const lastCandidate = rounds.findLast(({ round }) => round.stage === "candidate")?.round.packet_sha256;
      const standing =
        kind === "list" ? rounds : rounds.slice(rounds.findIndex(({ round }) => round.packet_sha256 === lastCandidate));
      const reached = new Set(["c0"]);
      for (const { round, waivers } of standing) {
        const hasCompleted = (name: string) =>
          rounds.some(
            (twin) =>
              twin.round.packet_sha256 === round.packet_sha256 && twin.round.reviewers[name]?.status === "completed",
          );
        expect(REVIEWERS.some(hasCompleted)).toBe(true);
        expect(REVIEWERS.every((name) => hasCompleted(name) || waivers.some(({ reviewer }) => reviewer === name))).toBe(
          true,
        );
        // A list vouches for its rounds only. A series also has to reach from the merge base to the head.
        if (kind === "list" || (round.stage !== "plan" && reached.has(round.base))) reached.add(round.head);
      }
      expect(reached).toContain(head);
    });
    fc.assert(property, { numRuns: 3000 });
    expect(complete).toBeGreaterThan(100);
  },
);

test("a fix counts only in the head, and with require_proof only if it is proved", () => {
  const fix = line("a-F1", { disposition: "fix", commit: "c2", failed_before: "x", passed_after: "y" });
  const run = { commit: "c2", exit_code: 0, output: "" };
  const reviewers = { a: reviewerRecordOf("a", "completed") };
  const kinds = (ledger: LedgerLine[], fields: Partial<GateCase>) => {
    const candidate = recordedRoundOf({ base: "c0", head: "c1", reviewers }, { findings: [findingOf("a-F1")], ledger });
    return judge(
      [candidate, recordedRoundOf({ stage: "fixes", sequence: 2, base: "c1", head: "c2", reviewers })],
      "c2",
      fields,
    ).reasons.map(({ kind }) => kind);
  };
  const fixesInHead = new Set(["c2"]);
  expect(kinds([fix], {})).toEqual(["fix-not-in-head"]);
  expect(kinds([fix], { fixesInHead })).toEqual([]);
  expect(kinds([fix], { fixesInHead, policy: { ...DEFAULTS, require_proof: true } })).toEqual(["unproved-fix"]);
  expect(
    kinds([{ ...fix, proof: { command: "", check_files: [], before: run, after: run } }], {
      fixesInHead,
      policy: { ...DEFAULTS, require_proof: true },
    }),
  ).toEqual([]);
});

test("a criterion that most reviewers failed blocks, even with no finding", () => {
  const stateWith = (...verdicts: ("pass" | "fail")[]) => {
    const records = verdicts.map((verdict, index) => ({
      ...reviewerRecordOf(`r${index}`, "completed"),
      criteria_verdicts: [{ criterion: "AC-1", verdict, reason: "" }],
    }));
    const reviewers = Object.fromEntries(records.map((record) => [record.name, record]));
    return judge(
      [
        recordedRoundOf({
          base: "c0",
          head: "c1",
          verdicts_on: ["AC-1"],
          links: { criteria_ids: ["AC-1"], rules: [] },
          reviewers,
        }),
      ],
      "c1",
    ).state;
  };
  expect([stateWith("pass", "pass", "fail"), stateWith("pass", "fail", "fail")]).toEqual(["complete", "blocked"]);
});

test("the last line counts, and a duplicate is closed only if it leads to a closed finding", () => {
  const duplicate = (finding: string, of: string) => line(finding, { disposition: "duplicate", of });
  const open = (...ledger: LedgerLine[]) =>
    findingStates(recordedRoundOf({}, { findings: ["a", "b", "c"].map((id) => findingOf(id)), ledger }))
      .flatMap(({ id, isOpen }) => (isOpen ? id : []))
      .join("");
  expect(open(duplicate("a", "b"), duplicate("b", "c"))).toBe("abc");
  expect(open(duplicate("a", "b"), duplicate("b", "c"), line("c", { evidence: "no" }))).toBe("");
  expect(open(line("a", { evidence: "no" }), duplicate("b", "a"), duplicate("a", "b"))).toBe("abc");
});

test("a new candidate excuses a fix that a rebase renamed, but not one that was claimed after it started", () => {
  const reviewers = { a: reviewerRecordOf("a", "completed") };
  const kindsIfFixedAt = (recorded_at: string) => {
    const fix = line("a-F1", {
      disposition: "fix",
      commit: "gone",
      failed_before: "x",
      passed_after: "y",
      recorded_at,
    });
    const first = recordedRoundOf(
      { base: "c0", head: "c1", reviewers },
      { findings: [findingOf("a-F1")], ledger: [fix] },
    );
    const rebased = recordedRoundOf({
      sequence: 2,
      base: "c0",
      head: "c2",
      started_at: "2026-01-02T00:00:00Z",
      reviewers,
    });
    return judge([first, rebased], "c2").reasons.map(({ kind }) => kind);
  };
  expect(kindsIfFixedAt("2026-01-01T12:00:00Z")).toEqual([]);
  expect(kindsIfFixedAt("2026-01-03T00:00:00Z")).toEqual(["fix-not-in-head"]);
});

test("a reviewer cannot stand in for a required one by taking its name", () => {
  const stateIfReviewedBy = (preset: string) => {
    const reviewers = { claude: { ...reviewerRecordOf("claude", "completed"), preset } };
    const recorded = recordedRoundOf({ base: "c0", head: "c1", reviewers });
    recorded.round.config.configured_required = [{ name: "claude", preset: "claude" }];
    return judge([recorded], "c1").state;
  };
  expect(["claude", "command", "native"].map(stateIfReviewedBy)).toEqual(["complete", "degraded", "degraded"]);
});
