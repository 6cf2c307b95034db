import type { PersistState, SeatReview } from "../../formats/schemas/persist.ts";
import { isRed } from "../shared/verify.ts";

// The words in which a failure reaches the implementer, the verifiers and the user.

export const CHANGED_NOTHING = "The implementer changed nothing.";

export function describeCheck({ verify, check }: Pick<PersistState, "verify" | "check">): string {
  if (!check || check.outcome === "untested") return "There is no verify command, so no test was run.";
  const ending = { passed: "passed", failed: "failed", "timed-out": "timed out", "could-not-run": "could not be run" };
  const code = check.exit_code ? ` with exit code ${check.exit_code}` : "";
  return `The verify command \`${verify}\` ${ending[check.outcome]}${code}.`;
}

export function checkWithOutput(state: Pick<PersistState, "verify" | "check">): string {
  return `${describeCheck(state)}\n${state.check?.output ?? ""}`.trimEnd();
}

export function redCheck(state: Pick<PersistState, "verify" | "check">): string[] {
  return isRed(state.check) ? [checkWithOutput(state)] : [];
}

/** Every vote on these ids that is no pass. */
export function dissentOn(reviews: readonly SeatReview[], ids: readonly string[]): string[] {
  return reviews.flatMap(({ seat, verdicts }) =>
    verdicts
      .filter(({ criterion, verdict }) => ids.includes(criterion) && verdict !== "pass")
      .map(({ criterion, verdict, reason }) => `${seat} voted ${verdict} on ${criterion}: ${reason}`),
  );
}

export function defectsIn(reviews: readonly SeatReview[]): string[] {
  return reviews.flatMap(({ seat, defects }) => defects.map((defect) => `${seat} reported a defect at ${defect}`));
}

/** Why each seat that did not complete its review has not. */
export function missingVotes(reviews: readonly SeatReview[]): string[] {
  return reviews.flatMap(({ seat, reason }) => (reason ? `${seat}: ${reason}` : []));
}
