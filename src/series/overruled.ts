import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { findingStates, stateOf } from "../ledger/finding-states.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { describeOverruled } from "../ledger/wording.ts";
import { Refusal } from "../support/errors.ts";

const ASK_USER = "or ask the user and pass their words with --user-quote.";

const WAYS_OUT = {
  "still-present":
    "Commit another fix, or reject the finding with new evidence if that is wrong or the base has fixed it.",
  "appeal-lost": `Fix it, reject it with other evidence, ${ASK_USER}`,
  "needs-user": `Fix it, ${ASK_USER}`,
};

/** Refuses lines that the gate would not count, or that would undo a fix, because a reviewer has spoken against them. */
export function refuseOverruled(recorded: RecordedRound, lines: readonly LedgerLine[]): void {
  for (const { id, overruled } of findingStates({ ...recorded, ledger: [...recorded.ledger, ...lines] })) {
    if (!overruled || overruled.kind === "needs-appeal") continue;
    const undoesFix = overruled.kind === "still-present" && !stateOf(recorded, id).overruled;
    if (lines.includes(overruled.line) || undoesFix)
      throw new Refusal(`${lines[0]?.finding} stays open: ${describeOverruled(overruled)}`, {
        hint: WAYS_OUT[overruled.kind],
      });
  }
}
