import type { PersistReport, PersistState } from "../../formats/schemas/persist.ts";
import { commandLineOf } from "../../gate/steps/command-line.ts";
import { countOf } from "../../support/wording.ts";
import { RAISING_FLAGS } from "../shared/limits.ts";
import { isRed } from "../shared/verify.ts";
import { CHANGE_COMMAND, GUIDE, waysOut } from "./early-questions.ts";
import { dissentOn, missingVotes, redCheck } from "./feedback.ts";
import { reviewersOf, seatsThatVoted } from "./panel.ts";
import type { PersistEnding } from "./run.ts";

type Explanation = Pick<PersistReport, "outcome" | "message" | "details" | "next">;

const RESUME = ["spar", "persist", "--resume"];
const LEFT_LOOSE = "The verify command left uncommitted changes, which no verifier has seen.";
const ACCEPT = {
  argv: [...RESUME, "--yes"],
  why: "accept them; to change them, start again with --criteria and --verify",
};
const STATUS = { argv: ["spar", "status"], why: 'it names the command for each; then run "spar persist --resume"' };

/** What the user is told when the loop ends, and what they can do about it. `series` is its path as they would type it. */
export function explainEnding(
  state: PersistState,
  { kind, details, limit = "calls" }: PersistEnding,
  series: string,
): Explanation {
  const tell = (outcome: Explanation["outcome"], message: string, known: string[], ...next: Explanation["next"]) => ({
    outcome,
    message,
    details: details ?? known,
    next,
  });
  const resume = (why: string) => ({ argv: RESUME, why });
  switch (kind) {
    case "done":
      return tell("done", "The verifiers confirm every criterion.", state.owns_changes ? [LEFT_LOOSE] : []);
    case "time":
      return tell("stopped", "The time is up.", [], resume("go on where it stopped"));
    case "budget": {
      const raise = { argv: [...RESUME, ...RAISING_FLAGS[limit]], why: "go on; the limit is for the whole run" };
      return tell("stopped", "The budget has no room for the next step.", [], raise);
    }
    case "no-implementer": {
      const losses = state.implementers.map(({ name, lost }) => `${name}: ${lost}`);
      const other = { argv: [...RESUME, "--implementer", "<name>"], why: "go on with another" };
      return tell("stopped", "No implementer is left.", losses, resume("try again"), other);
    }
    case "no-verifier": {
      const next = [resume("ask those who did not vote"), ...withoutTheMissing(state)];
      return tell("stopped", "Too few verifiers are left to decide.", missingVotes(currentReviews(state)), ...next);
    }
    case "criteria":
      return tell("needs-user", "Do you accept these criteria and this verify command?", [], ACCEPT);
    case "stuck": {
      const message = `${state.jobs[0]?.id} still fails, even with a different approach. How should it go on?`;
      return tell(
        "needs-user",
        message,
        failedAttempts(state),
        GUIDE,
        ...(isRed(state.check) ? [CHANGE_COMMAND] : waysOut(state)),
      );
    }
    case "loop-limit": {
      const message = `Final verification has failed ${countOf(state.returns + 1, "time")}. Should it go on?`;
      return tell("needs-user", message, shortcomings(state), GUIDE);
    }
    case "code-cap": {
      const report = { argv: commandLineOf({ kind: "cap-report" }, { series }), why: "see what the rounds went on" };
      const extend = {
        argv: commandLineOf({ kind: "extend", stage: "code", by: 1 }, { series }),
        why: 'add a round, then run "spar persist --resume"',
      };
      const message = state.final
        ? "The code cap is spent. Do you allow another round?"
        : "The code cap is spent, so no work could be verified. Do you allow another round?";
      return tell("needs-user", message, shortcomings(state), report, extend);
    }
    case "gate":
      return tell(
        "needs-user",
        "The gate is blocked by what only you can settle.",
        state.gate?.obstacles ?? [],
        STATUS,
      );
    case "repository":
      return tell("needs-user", "The repository needs your attention.", [], resume("once that is put right"));
  }
}

function currentReviews({ jobs: [job], final }: PersistState) {
  return (job ?? final)?.reviews ?? [];
}

function withoutTheMissing(state: PersistState): Explanation["next"] {
  const names = reviewersOf(seatsThatVoted(state.panel, currentReviews(state)));
  if (names.length === 0 || names.length === reviewersOf(state.panel.seats).length) return [];
  return [{ argv: [...RESUME, "--reviewers", names.join(",")], why: "go on without the others" }];
}

function failedAttempts({ jobs: [job] }: PersistState): string[] {
  return (job?.failures ?? []).map(({ reasons, said }, index) =>
    [`Attempt ${index + 1}:`, ...reasons, ...(said ? [`The implementer said: ${said}`] : [])].join("\n"),
  );
}

function shortcomings(state: PersistState): string[] {
  const ids = state.criteria.map(({ id }) => id);
  return [...redCheck(state), ...dissentOn(state.final?.reviews ?? [], ids)];
}
