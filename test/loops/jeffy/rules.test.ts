import fc from "fast-check";
import { expect, test } from "vitest";
import type { Finding } from "../../../src/formats/schemas/findings.ts";
import type { MetricsLine } from "../../../src/formats/schemas/jeffy.ts";
import type { ReviewerRecord } from "../../../src/formats/schemas/round.ts";
import { decide } from "../../../src/loops/jeffy/rules/decide.ts";
import type { RunProgress } from "../../../src/loops/jeffy/rules/progress.ts";
import { judgeAttempt, type TaskAttempt } from "../../../src/loops/jeffy/rules/task-outcome.ts";
import { judgeReview } from "../../../src/loops/jeffy/rules/verdict.ts";
import { readTasks } from "../../../src/loops/jeffy/state/backlog.ts";
import { verifyTimeLimit } from "../../../src/loops/jeffy/verify.ts";
import { reportedFinding } from "../../helpers/reviewers.ts";

type Facts = Partial<MetricsLine>;

const CLEAN: Facts = { kind: "audit", clean_audit: true };
const IDLE_AUDIT: Facts = { kind: "audit" };
const IDLE_TASK: Facts = { kind: "task" };
const SWEEP: Facts = { kind: "sweep", rows_swept: 1, books_changed: true };
const DEGRADED: Facts = { kind: "evaluation", evaluation: "degraded" };
const FAILED: Facts = { kind: "evaluation", evaluation: "failed", books_changed: true };
const fixTo = (product: string, seconds = 1): Facts => ({ kind: "task", product, seconds });
const times = (count: number, facts: Facts) => Array.from({ length: count }, () => facts);
const tasks = (...lines: string[]) => readTasks(`## Now\n${lines.join("\n")}`);
const [HIGH, MEDIUM, LOW] = ["- [ ] H1 (High): a", "- [ ] M1 (Medium): b", "- [ ] L1 (Low): c"];

/** The product starts as "p", and changes only where an iteration says so. */
function progress(history: readonly Facts[], more: Partial<RunProgress> = {}): RunProgress {
  let product = "p";
  const iterations = history.map((facts, index): MetricsLine => {
    const product_before = product;
    product = facts.product ?? product;
    const run = { schema: "jeffy-metrics/v1", run_id: "r", at: "", mode: "Improvement", budget: 10 } as const;
    return {
      ...run,
      iteration: index + 1,
      kind: "task",
      item: "",
      status: "",
      seconds: 1,
      books_changed: false,
      product_before,
      product,
      ...facts,
    };
  });
  const limits = { budget: 10, elapsedSeconds: 100, maxSeconds: 0, maxIterationSeconds: 0 };
  const texts = { isFresh: false, tasks: [], unswept: [], stale: [], isAllUnreachable: false };
  return {
    ...limits,
    ...texts,
    mode: "Improvement",
    hasFocus: false,
    product,
    isVerifyRed: false,
    rejectedCheckpoints: 0,
    evaluator: "satisfied",
    iterations,
    ...more,
  };
}

function next(given: RunProgress): string {
  const decision = decide(given);
  if (decision.kind === "close") return decision.isRatchet ? "ratchet" : "close";
  return decision.kind === "task"
    ? decision.task.id
    : decision.kind === "stop"
      ? `stop ${decision.limit}`
      : decision.kind;
}

const lastConvergence = progress([{ kind: "close" }]).iterations[0];
const due = { evaluator: "due" } as const;
const hunt = { mode: "High-hunt", evaluator: "due" } as const;
const working = { tasks: tasks(HIGH) };

test.each<[string, Facts[], Partial<RunProgress>, string]>([
  ["a fresh project", [], { isFresh: true, ...working }, "audit"],
  ["a High before rows", [], { tasks: tasks(LOW, MEDIUM, HIGH), unswept: ["a"] }, "H1"],
  ["rows before a Medium", [], { tasks: tasks(LOW, MEDIUM), unswept: ["a"] }, "sweep"],
  ["a Medium before a Low and stale rows", [], { tasks: tasks(LOW, MEDIUM), stale: ["a"] }, "M1"],
  ["a Low before the close", [CLEAN], { tasks: tasks(LOW) }, "L1"],
  ["a Low that would cost the audit", [], { tasks: tasks(LOW), budget: 2 }, "audit"],
  ["no task", [], {}, "audit"],

  ["a clean audit", [CLEAN], {}, "close"],
  ["a fix after it", [CLEAN, fixTo("q")], {}, "close"],
  ["a blocked High", [CLEAN], { tasks: tasks("- [b] H1 (High): a") }, "close"],
  ["a change by hand after it", [CLEAN], { product: "q" }, "audit"],
  ["a change by hand between iterations", [CLEAN, { ...fixTo("r"), product_before: "q" }], {}, "audit"],
  ["an audit that changed the product", [{ ...CLEAN, product: "q" }], {}, "audit"],
  ["a stale row", [CLEAN], { stale: ["a"] }, "sweep"],
  ["red tests", [CLEAN], { isVerifyRed: true }, "stop red"],
  ["work that git refused", [CLEAN], { rejectedCheckpoints: 1 }, "stop checkpoint"],
  ["three refusals", [], { rejectedCheckpoints: 3, ...working }, "stop checkpoint"],

  ["unevaluated changes", [CLEAN], due, "evaluation"],
  ["two evaluations begun early", [CLEAN, DEGRADED, DEGRADED], due, "evaluation"],
  ["three begun early", [CLEAN, ...times(3, DEGRADED)], due, "stop evaluator"],
  ["two begun at half the budget", [CLEAN, ...times(3, SWEEP), DEGRADED, DEGRADED], due, "stop evaluator"],
  ["a product that was failed", [CLEAN, FAILED], due, "stop evaluator"],
  ["a fix after a failure", [CLEAN, FAILED, fixTo("q")], due, "evaluation"],

  ["an accepted convergence", [], { lastConvergence, tasks: tasks(LOW) }, "ratchet"],
  ["that, with a focus", [], { lastConvergence, hasFocus: true }, "audit"],
  ["that, with a Medium", [], { lastConvergence, tasks: tasks(MEDIUM) }, "M1"],
  ["that, with red tests", [], { lastConvergence, isVerifyRed: true }, "audit"],
  ["that, of another product", [], { lastConvergence, product: "q" }, "audit"],
  ["that, in a hunt", [], { lastConvergence, ...hunt }, "audit"],

  ["a hunt's clean audit", [CLEAN], { ...hunt, tasks: tasks(MEDIUM) }, "close"],
  ["a hunt's fix", [CLEAN, fixTo("q")], hunt, "audit"],
  ["a hunt's budget", [fixTo("q")], { ...hunt, budget: 1 }, "stop budget"],

  ["the budget, with a task", [CLEAN], { budget: 1, ...working }, "stop budget"],
  ["the budget, with an unswept row", [CLEAN], { budget: 1, unswept: ["a"] }, "stop budget"],
  ["the budget, with an audit to come", [fixTo("q")], { budget: 1 }, "stop budget"],
  ["a first closing iteration", [CLEAN], { budget: 1, stale: ["a"], tasks: tasks(LOW) }, "sweep"],
  ["a second", [CLEAN, SWEEP], { budget: 1, ...due }, "evaluation"],
  ["a third", [CLEAN, SWEEP, DEGRADED], { budget: 1, ...due }, "stop budget"],
  ["new work in them", [CLEAN, FAILED], { budget: 1, ...due, tasks: tasks(MEDIUM) }, "stop budget"],

  ["one idle iteration", [IDLE_TASK], working, "H1"],
  ["two", times(2, IDLE_TASK), working, "stop stall"],
  ["one, and a revert", [IDLE_TASK, { ...IDLE_TASK, reverted: true }], working, "H1"],
  ["two that are apart", [IDLE_TASK, fixTo("q"), IDLE_TASK], working, "H1"],
  ["four idle audits", times(4, IDLE_AUDIT), {}, "audit"],
  ["five", times(5, IDLE_AUDIT), {}, "stop stall"],

  ["one return", ["q", "p"].map((each) => fixTo(each)), working, "H1"],
  ["two returns", ["q", "p", "q"].map((each) => fixTo(each)), working, "stop oscillation"],
  ["a cycle of three", ["q", "r", "p", "q"].map((each) => fixTo(each)), working, "stop oscillation"],
  ["a cycle of four", ["q", "r", "s", "p", "q"].map((each) => fixTo(each)), working, "H1"],

  ["three slow sweeps", times(3, SWEEP), { unswept: [..."abcdefgh"] }, "sweep"],
  ["four", times(4, SWEEP), { unswept: [..."abcdefg"] }, "stop sweep"],
  ["four that can finish", times(4, SWEEP), { unswept: [..."abcdef"] }, "sweep"],
  ["four, with a High open", times(4, SWEEP), { unswept: [..."abcdefg"], ...working }, "H1"],

  ["the time limit", [], { maxSeconds: 99 }, "stop time"],
  ["that, at a valid close", [CLEAN], { maxSeconds: 99, tasks: tasks(LOW) }, "close"],
  ["that, in a closing iteration", [CLEAN], { maxSeconds: 99, budget: 1, ...due }, "evaluation"],
  ["one overrun", [fixTo("q"), fixTo("r", 9)], { maxIterationSeconds: 5, ...working }, "H1"],
  ["two overruns", [fixTo("q", 9), fixTo("r", 9)], { maxIterationSeconds: 5, ...working }, "stop overrun"],
])("deciding: %s", (_, history, more, expected) => {
  expect(next(progress(history, more))).toBe(expected);
});

test("no history closes a run with something in the way, or takes it past its closing iterations", () => {
  const history = fc.array(
    fc.constantFrom(CLEAN, IDLE_AUDIT, IDLE_TASK, SWEEP, DEGRADED, FAILED, fixTo("q"), fixTo("p")),
  );
  const obstacle = fc.constantFrom<Partial<RunProgress>>(
    working,
    { tasks: tasks(MEDIUM) },
    { unswept: ["a"] },
    { stale: ["a"] },
    { isVerifyRed: true },
    due,
  );
  fc.assert(
    fc.property(history, obstacle, fc.integer({ min: 1, max: 8 }), (facts, more, budget) => {
      const { kind } = decide(progress(facts, { ...more, budget, lastConvergence }));
      expect(kind).not.toBe("close");
      if (facts.length >= budget + 2) expect(kind).toBe("stop");
    }),
  );
});

test.each<[TaskAttempt["answer"]["outcome"], Partial<TaskAttempt>, string]>([
  ["fixed", { hasChangedProduct: true }, "closed"],
  ["fixed", { willBeChecked: true }, "retry"],
  ["fixed", { hasChangedProduct: true, regression: "red" }, "blocked"],
  ["fixed", { regression: "red", isFirstRevert: true, earlierFailures: 2 }, "retry"],
  ["blocked", { regression: "red", isFirstRevert: true }, "blocked"],
  ["wrong_command", { hasChangedProduct: true, earlierFailures: 2 }, "waiting"],
  ["already_fixed", {}, "blocked"],
  ["already_fixed", { willBeChecked: true }, "closed"],
  ["blocked", { hasChangedProduct: true }, "blocked"],
  ["failed", { hasChangedProduct: true, earlierFailures: 1 }, "retry"],
  ["failed", { earlierFailures: 2 }, "blocked"],
])("an attempt reported as %s with %j is %s", (outcome, more, expected) => {
  const attempt = {
    answer: { outcome, summary: "" },
    hasChangedProduct: false,
    willBeChecked: false,
    earlierFailures: 0,
  };
  expect(judgeAttempt({ ...attempt, ...more }).kind).toBe(expected);
});

const vote = (verdict: "pass" | "fail" | "unknown", more: Partial<ReviewerRecord> = {}) =>
  ({
    name: "a",
    required: true,
    status: "completed",
    criteria_verdicts: [{ criterion: "AC-1", verdict, reason: "" }],
    ...more,
  }) as ReviewerRecord;
const found = (kind: Finding["class"]) => ({ ...reportedFinding(), reviewer: "a", class: kind }) as Finding;

test.each<[string, ReviewerRecord[], Finding[], string, number]>([
  ["a pass and a note", [vote("pass"), vote("unknown")], [{ ...found("note"), proposed_class: "note" }], "passed", 0],
  ["a defect that a rule made a note", [vote("pass")], [found("note")], "passed", 1],
  ["a question", [vote("pass")], [found("requirement-question")], "passed", 1],
  ["one fail", [vote("pass"), vote("fail")], [], "failed", 1],
  ["a fail that a defect explains", [vote("fail")], [found("defect")], "failed", 1],
  ["a defect alone", [vote("pass")], [found("defect")], "failed", 1],
  [
    "a defect in the group of a worse question",
    [vote("pass")],
    [{ ...found("defect"), severity: "minor" }, found("requirement-question")],
    "failed",
    2,
  ],
  ["no confirmation", [vote("unknown")], [], "degraded", 0],
  ["an unfinished required reviewer", [vote("pass"), vote("pass", { status: "timed_out" })], [], "degraded", 0],
  ["an unfinished optional one", [vote("pass"), vote("pass", { status: "failed", required: false })], [], "passed", 0],
  ["only optional reviewers", [vote("pass", { required: false })], [], "degraded", 0],
])("an evaluation with %s", (_, reviewers, findings, result, filed) => {
  const verdict = judgeReview({ reviewers, findings }, tasks(HIGH));
  expect([verdict.result, verdict.tasks.length]).toEqual([result, filed]);
});

test("a task for a group of defects is as bad as its worst, and holds the scenario of each", () => {
  const one = { ...found("defect"), group: "G1", failure_scenario: "it crashes" };
  const findings = [one, { ...one, failure_scenario: "it loses data", severity: "critical" as const }];
  expect(judgeReview({ reviewers: [vote("pass")], findings }, []).tasks).toMatchObject([
    { severity: "High", acceptance: "this no longer happens: it loses data; it crashes" },
  ]);
});

test.each([
  [0, undefined, 240],
  [0, 100, 300],
  [0, 900, 1740],
  [30, 900, 30],
])("with a limit of %s and a duration of %s, verify may take %s s", (configured, recorded, expected) => {
  expect(verifyTimeLimit(configured, recorded)).toBe(expected);
});
