import type { Waiver } from "../formats/schemas/ledger.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { uniqueBy } from "../support/collections.ts";
import { completedReviews } from "./attendance.ts";

/** What limits the waivers that a check accepts. */
export interface WaiverTerms {
  /** No waiver excuses these reviewers. */
  require?: readonly string[];
  minReviewers?: number;
  /** Only a comment's waiver counts, because the forge has said whose words it holds. */
  needsComment?: boolean;
}

/** The waivers in the rounds of one packet that a check on these terms can go on with. */
export function listAcceptedWaivers(
  samePacketRounds: readonly RecordedRound[],
  { require = [], minReviewers = 0, needsComment = false }: WaiverTerms,
): Waiver[] {
  const reviews = completedReviews(samePacketRounds).filter(({ required }) => required);
  if (uniqueBy(reviews, ({ name }) => name).length < Math.max(1, minReviewers)) return [];
  return samePacketRounds
    .flatMap(({ waivers }) => waivers)
    .filter(({ reviewer, quote_source }) => !require.includes(reviewer) && (quote_source || !needsComment));
}
