import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { PersistState, SeatReview, Vote } from "../../../src/formats/schemas/persist.ts";
import { newJob } from "../../../src/loops/persist/jobs.ts";
import { nextStep } from "../../../src/loops/persist/next-step.ts";
import { seatPanel } from "../../../src/loops/persist/panel.ts";
import { findTestCommand } from "../../../src/loops/persist/test-command.ts";
import { consensusScore, voteResultOn, votesOn } from "../../../src/loops/persist/votes.ts";
import { makeMachine } from "../../helpers/machine.ts";
import { Project } from "../../helpers/project.ts";
import { fixturePath } from "../../helpers/reviewers.ts";

const SAVED: PersistState = JSON.parse(fs.readFileSync(fixturePath("frozen/v0.1/persist/state.json"), "utf8"));
const VERDICTS = { p: "pass", f: "fail", u: "unknown" } as const;

/** One letter per seat: pass, fail, unknown, or `-` for a reviewer that is out of quota. */
function ballot(reviewers: string, letters: string, unanimous = false) {
  const panel = seatPanel([...reviewers].map((name) => ({ name, required: true })));
  const reviews = panel.seats.map(({ name }, index): SeatReview => {
    const verdict = VERDICTS[letters[index] as keyof typeof VERDICTS];
    const verdicts = verdict ? [{ criterion: "AC-1", verdict, reason: "" }] : [];
    return { seat: name, status: verdict ? "completed" : "unavailable", tries: 1, verdicts, defects: [] };
  });
  const state: PersistState = {
    ...SAVED,
    panel,
    options: { ...SAVED.options, unanimous },
    criteria: SAVED.criteria.slice(0, 1),
    implementers: [{ name: "builder" }],
  };
  return { state, reviews };
}

test.each([
  ["abc", "ppf", false, "confirmed", 66],
  ["abc", "pp-", false, "confirmed", 100],
  ["abc", "pfu", false, "rejected", 50],
  ["abc", "fff", false, "rejected", 0],
  ["abc", "ff-", false, "rejected", 0],
  ["abc", "pf-", false, "undecided", 50],
  ["abc", "---", false, "undecided", 0],
  ["abc", "ppu", true, "rejected", 100],
  ["abc", "pp-", true, "undecided", 100],
  ["ab", "pfp", false, "rejected", 66],
  ["ab", "p-p", false, "undecided", 100],
  ["ab", "fpp", false, "confirmed", 66],
  ["a", "pfp", false, "confirmed", 66],
])("reviewers %s voting %s, unanimous %s: %s with %d", (reviewers, letters, unanimous, result, score) => {
  const { state, reviews } = ballot(reviewers, letters, unanimous);
  expect(voteResultOn(state, reviews, "AC-1")).toBe(result);
  expect(consensusScore(votesOn(state, reviews, "AC-1"))).toBe(score);
});

test("a further seat never takes another reviewer's name, and required reviewers sit first", () => {
  const names = (...reviewers: [string, boolean][]) =>
    seatPanel(reviewers.map(([name, required]) => ({ name, required }))).seats.map(({ name }) => name);
  expect(names(["a", true], ["A-2", true])).toEqual(["a", "A-2", "a-3"]);
  expect(names(["lint", false], ["a", true], ["b", true], ["c", true])).toEqual(["a", "b", "c"]);
});

describe("the next step", () => {
  const ballots = fc
    .tuple(fc.constantFrom("a", "ab", "abc"), fc.stringMatching(/^[pppfu-]{3}$/), fc.boolean())
    .map((args) => ballot(...args));
  const checks = fc
    .constantFrom("passed", "untested", "failed", "timed-out", "could-not-run")
    .map((outcome) => ({ outcome, output: "" }));
  const count = (votes: Vote[], ...verdicts: string[]) =>
    votes.filter(({ verdict }) => verdicts.includes(verdict)).length;

  test("is done only with no dissent on a lone criterion, two passes, a green check and nothing in the gate's way", () => {
    const outcomes = new Set<boolean>();
    fc.assert(
      fc.property(ballots, checks, fc.subarray(["unreviewed head"]), ({ state, reviews }, check, obstacles) => {
        const final = { round: "01-candidate", rechecks: [], reviews };
        const step = nextStep({ ...state, jobs: [], check, final, gate: { open: [], obstacles } });
        const isDone = step.do === "end" && step.kind === "done";
        outcomes.add(isDone);
        if (!isDone) return;
        const votes = votesOn(state, reviews, "AC-1");
        expect(count(votes, "pass")).toBeGreaterThanOrEqual(state.options.unanimous ? 3 : 2);
        expect([count(votes, "fail"), obstacles.length]).toEqual([0, 0]);
        expect(["passed", "untested"]).toContain(check.outcome);
      }),
      { seed: 8, numRuns: 2000 },
    );
    expect(outcomes.size).toBe(2);
  });

  test("never closes an attempt that the missing votes could have turned", () => {
    fc.assert(
      fc.property(ballots, ({ state, reviews }) => {
        const job = { ...newJob("criterion", "AC-1"), phase: "judge" as const, reviews };
        const step = nextStep({ ...state, jobs: [job], check: { outcome: "passed", output: "" } });
        expect(step.do === "conclude").toBe(voteResultOn(state, reviews, "AC-1") !== "undecided");
      }),
      { seed: 8, numRuns: 500 },
    );
  });
});

test.each([
  [{ "package.json": '\uFEFF{"scripts": {"test": "vitest"}}' }, "npm test"],
  [{ "package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
  [{ "package.json": '{"scripts": {"test": "echo no test specified && exit 1"}}', "go.mod": "" }, "go test ./..."],
  [{ "package.json": "{", Makefile: "all:\ntest: all\n" }, "make test"],
  [{ Makefile: "all:\n", "pyproject.toml": "[project]\n" }, undefined],
])("the test command of %j is %s", (files, command) => {
  const project = new Project(makeMachine(), "repo");
  project.write(files);
  expect(findTestCommand(project.root)).toBe(command);
});
