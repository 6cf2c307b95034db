import type { OpenFinding, PersistState, SeatReview, Vote } from "../../formats/schemas/persist.ts";
import { reviewersOf } from "./panel.ts";

const PASSING_SCORE = 70;

/** `undecided` means that the missing votes could still turn it. */
export type VoteResult = "confirmed" | "rejected" | "undecided";

type Rules = Pick<PersistState, "panel"> & { options: Pick<PersistState["options"], "unanimous"> };

/** One vote for each seat. */
export function votesOn({ panel }: Rules, reviews: readonly SeatReview[], id: string): Vote[] {
  return panel.seats.map(({ name: seat, reviewer }) => {
    const review = reviews.find((each) => each.seat === seat);
    const cast = review?.status === "completed" && review.verdicts.find(({ criterion }) => criterion === id);
    if (cast) return { seat, reviewer, verdict: cast.verdict, reason: cast.reason };
    return { seat, reviewer, verdict: "missing", reason: review?.reason ?? "not asked" };
  });
}

export function voteResultOn(rules: Rules, reviews: readonly SeatReview[], id: string): VoteResult {
  const votes = votesOn(rules, reviews, id);
  const suffice = (passes: readonly Vote[]) =>
    passes.length >= (rules.options.unanimous ? votes.length : 2) && areIndependent(rules, passes);
  if (suffice(votes.filter(isPass))) return "confirmed";
  return suffice(votes.filter((vote) => isPass(vote) || vote.verdict === "missing")) ? "undecided" : "rejected";
}

/** The vote on whether a defect is gone. One reviewer is enough to raise it, so one is enough to keep it open. */
export function voteResultOnFix(rules: Rules, reviews: readonly SeatReview[], defect: OpenFinding): VoteResult {
  const id = recheckId(defect);
  const isDenied = reviews.some(({ verdicts }) =>
    verdicts.some(({ criterion, verdict }) => criterion === id && verdict === "fail"),
  );
  return isDenied ? "rejected" : voteResultOn(rules, reviews, id);
}

export function recheckId({ round, id }: Pick<OpenFinding, "round" | "id">): string {
  return `${round}/${id}`;
}

/** Whether the voters are different reviewers. Two processes of one count as two only if there is no other. */
export function areIndependent({ panel }: Pick<Rules, "panel">, voters: readonly Pick<Vote, "reviewer">[]): boolean {
  return panel.tier === 3 || reviewersOf(voters).length >= 2;
}

/** The share of passes among passes and fails, rounded down. Agreeing on a failure earns nothing, and `unknown` abstains. */
export function consensusScore(votes: readonly Vote[]): number {
  const cast = votes.filter(({ verdict }) => verdict === "pass" || verdict === "fail");
  return cast.length === 0 ? 0 : Math.floor((100 * cast.filter(isPass).length) / cast.length);
}

/** Null unless a final round has voted on the head. */
export function finalScore(state: PersistState): number | null {
  const { final, criteria } = state;
  return final?.round ? consensusScore(criteria.flatMap(({ id }) => votesOn(state, final.reviews, id))) : null;
}

/** The criteria that a final round sends back: the failed ones or, if only the score is short, the least supported. */
export function criteriaToRework(state: PersistState, reviews: readonly SeatReview[]): string[] {
  const ids = state.criteria.map(({ id }) => id);
  const failed = ids.filter((id) => voteResultOn(state, reviews, id) === "rejected");
  const scoreOf = (some: readonly string[]) => consensusScore(some.flatMap((id) => votesOn(state, reviews, id)));
  if (failed.length > 0 || scoreOf(ids) >= PASSING_SCORE) return failed;
  const lowest = Math.min(...ids.map((id) => scoreOf([id])));
  return ids.filter((id) => scoreOf([id]) === lowest);
}

export function isPass({ verdict }: Vote): boolean {
  return verdict === "pass";
}
