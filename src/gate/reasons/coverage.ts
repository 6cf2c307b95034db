import type { FullPolicy } from "../../config/policy-keys.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isSkipped } from "../../ledger/series.ts";
import { nameSome, quote, shortId } from "../../support/wording.ts";
import { findWronglyCarried } from "../carry.ts";
import { type Chain, findGaps } from "../chain.ts";
import type { Fit, GateCase, Reason, Start } from "../gate-case.ts";

/** Whether the rounds, end to end, cover the change up to the expected head. */
export function* coverageReasons(
  { scope, rounds, head, fit, existingCommits, policy }: GateCase,
  chain: Chain | undefined,
  last: RecordedRound | undefined,
): Generator<Reason> {
  if (!existingCommits.has(head))
    yield { kind: "not-acceptable", message: `the expected head ${quote(head)} is not a commit of this repository` };
  if (fit.kind === "skipped") return;
  // A run may read skip_paths at another commit than the gate does, and would then only skip again.
  if (
    fit.kind !== "carried" &&
    last?.round.head !== head &&
    rounds.some(({ round }) => isSkipped(round) && round.head === head)
  )
    return yield {
      kind: "needs-candidate",
      message: "no reviewer has seen the change, and the base's skip_paths does not hold all of it",
    };
  if (!last)
    return yield { kind: "head-not-reviewed", message: `no ${rounds.length > 0 ? "review" : "round"} is recorded` };
  if (last.round.head !== head && fit.kind !== "carried") {
    const differing =
      fit.kind === "by-commits" && fit.differing?.length
        ? `, and the change differs in ${nameSome(fit.differing)}`
        : "";
    yield {
      kind: "head-not-reviewed",
      message: `the head ${shortId(head)} is not reviewed: ${last.name} ends at ${shortId(last.round.head)}${differing}`,
    };
  }
  yield* partialRoundReasons(fit, policy);
  for (const { name, round } of findGaps(chain?.steps ?? rounds)) {
    yield {
      kind: "needs-candidate",
      message: `${name}: its base ${shortId(round.base)} is not the head of a code round just before it`,
    };
  }
  if (scope.kind === "series") yield* startReasons(chain, scope.start, fit);
}

/** What partial rounds showed and what they took as reviewed have to make up the whole change. */
function* partialRoundReasons({ kind, chain }: Fit, { carry_reviews }: FullPolicy): Generator<Reason> {
  const reason = ({ name }: RecordedRound, problem: string): Reason => ({
    kind: "needs-candidate",
    message: `${name}: ${problem}`,
  });
  if (!chain) return;
  if (kind === "misrecorded") yield reason(chain.tip, "the change that it records is not that of its commits");
  for (const step of chain.steps.filter(({ round }) => round.carried_from)) {
    if (!carry_reviews) yield reason(step, "it reviewed only a part of the change, and carry_reviews is off");
    const wrong = findWronglyCarried(step, chain.steps);
    if (wrong.length > 0)
      yield reason(step, `it takes ${nameSome(wrong)} as reviewed, which the round before it did not cover`);
  }
}

/** A list vouches for its own rounds only. This says what a series would have blocked on. */
export function findUncovered({ scope: { kind, start }, rounds, fit }: GateCase): string | undefined {
  if (kind === "series" || rounds.length === 0 || fit.kind === "skipped") return undefined;
  const first = fit.chain?.opening.round ?? rounds.find(({ round }) => isCodeStage(round.stage))?.round;
  if (!first) return "the code: these rounds reviewed only a plan";
  if (start === "anywhere") return undefined;
  if ("problem" in start) return `anything before ${shortId(first.base)}, where these rounds start`;
  if (first.base === start.commit || fit.kind === "carried") return undefined;
  return `the change from ${shortId(start.commit)}, the merge base with ${start.branch}, to ${shortId(first.base)}, where these rounds start`;
}

function* startReasons(chain: Chain | undefined, start: Start, fit: Fit): Generator<Reason> {
  if (!chain) return yield { kind: "needs-candidate", message: "no candidate round has reviewed the code" };
  if (start === "anywhere") return;
  if ("problem" in start)
    return yield {
      kind: "not-acceptable",
      message: `cannot tell whether the whole change was reviewed. ${start.problem}`,
    };
  const { name, round } = chain.opening;
  if (round.base === start.commit || fit.kind === "carried") return;
  // A run would take such a --base for the wish to go on with the chain.
  const isInChain = [chain.tip.round.base, chain.tip.round.head].includes(start.commit);
  yield {
    kind: isInChain ? "needs-candidate" : "wrong-start",
    message: `${name}: it starts at ${shortId(round.base)}, not at ${shortId(start.commit)}, the merge base with ${start.branch}`,
  };
}
