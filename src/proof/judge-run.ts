import { Refusal } from "../support/errors.ts";
import { type CheckResult, didNotRun } from "../support/run-check.ts";
import { shortId } from "../support/wording.ts";

const SHOWN_LINES = 15;
// Test runners exit as if a test had failed when they find none to run, and so does make when it lacks a test's file.
const NO_TESTS = /No test(s| files) found|\bno tests ran\b|\bRan 0 tests\b|No rule to make target/;

const EXPECTATIONS = {
  before: {
    outcome: "failed",
    otherwise: "passes without the fix",
    hint: "Use a check that shows the bug. If the fix adds that test, name it with --check-file or the project's check_paths. If the code is installed from the working tree into an environment outside it, make the command use the checkout.",
  },
  after: {
    outcome: "passed",
    otherwise: "fails with the fix too",
    hint: "Commit all that the check needs. It runs in the root of a fresh checkout, so have the command build first if it needs a build.",
  },
};

export type Phase = keyof typeof EXPECTATIONS;

/** Refuses unless the check really ran, and failed before the fix or passed after it. */
export function judgeRun(phase: Phase, commit: string, result: CheckResult): void {
  const { outcome, exitCode, output } = result;
  const refuse = (what: string, hint: string) => {
    const end = output.trimEnd().split("\n").slice(-SHOWN_LINES).join("\n  ");
    const status = exitCode === undefined ? "" : `, exit code ${exitCode}`;
    const message = `The check ${what} (at ${shortId(commit)}${status}), so it proves nothing.`;
    return new Refusal(end ? `${message}\n  ${end}` : message, { hint });
  };
  if (outcome === "timed-out") throw refuse("timed out", "Run fewer tests, or raise --check-timeout.");
  if (didNotRun(result) || (outcome === "failed" && NO_TESTS.test(output)))
    throw refuse("could not run", "Check its spelling. If the fix adds it, name its files with --check-file.");
  const { outcome: expected, otherwise, hint } = EXPECTATIONS[phase];
  if (outcome !== expected) throw refuse(otherwise, hint);
}
