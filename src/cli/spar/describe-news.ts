import type { News } from "../../ledger/sharing/news.ts";
import { describeAppeal, describeDisposition, describeOutcome, describeQuote } from "../../ledger/wording.ts";
import { countOf, shortId } from "../../support/wording.ts";

/** One plain phrase for each record that could move a gate. */
export function describeNews({ rounds, ledger, waivers, extensions, restarts }: News): string[] {
  return [
    ...rounds.map(({ name, round }) => {
      const reviews = Object.values(round.reviewers).map((record) => `${record.name} ${describeOutcome(record)}`);
      return `${name}: a review of ${shortId(round.base)}..${shortId(round.head)} (${reviews.join("; ")})`;
    }),
    ...ledger.map(
      ({ round, line }) =>
        `${round}: ${line.finding} ${line.appeal ? describeAppeal(line.appeal) : describeDisposition(line)}`,
    ),
    ...waivers.map(({ round, line }) => `${round}: ${line.reviewer} waived: ${describeQuote(line)}`),
    ...extensions.map((line) => `the ${line.stage} cap extended by ${line.by}: ${describeQuote(line)}`),
    ...restarts.map(
      (restart) => `a restart that leaves ${countOf(restart.rounds.length, "round")} behind: "${restart.user_quote}"`,
    ),
  ];
}
