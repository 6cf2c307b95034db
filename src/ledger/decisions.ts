import type { Decision } from "../formats/schemas/round.ts";
import { uniqueBy } from "../support/collections.ts";
import { findingStates } from "./finding-states.ts";
import type { Series } from "./series.ts";

/** What the user has settled in the series so far: decisions, and answers to reviewers' questions. */
export function settledDecisions({ rounds }: Series): Decision[] {
  return uniqueDecisions(
    rounds.flatMap((recorded) => [
      ...(recorded.round.decisions ?? []),
      ...findingStates(recorded).flatMap(({ claim, line }) =>
        line?.disposition === "answer" ? [{ settles: claim, user_quote: line.user_quote ?? "" }] : [],
      ),
    ]),
  );
}

export function uniqueDecisions(decisions: readonly Decision[]): Decision[] {
  return uniqueBy(decisions, ({ settles, user_quote }) => `${settles}\0${user_quote}`);
}
