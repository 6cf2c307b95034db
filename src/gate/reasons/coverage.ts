import { isCodeStage } from "../../formats/vocabulary.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { quote, shortId } from "../../support/wording.ts";
import { type Chain, findChain, findGaps } from "../chain.ts";
import type { GateCase, Reason, Start } from "../gate-case.ts";

/** Whether the rounds, end to end, cover the change up to the expected head. */
export function* coverageReasons(
  { scope, rounds, head, existingCommits }: GateCase,
  chain: Chain | undefined,
  last: RecordedRound | undefined,
): Generator<Reason> {
  if (!existingCommits.has(head))
    yield { kind: "not-acceptable", message: `the expected head ${quote(head)} is not a commit of this repository` };
  if (!last) return yield { kind: "head-not-reviewed", message: "no round is recorded" };
  if (last.round.head !== head) {
    yield {
      kind: "head-not-reviewed",
      message: `the head ${shortId(head)} is not reviewed: ${last.name} ends at ${shortId(last.round.head)}`,
    };
  }
  for (const { name, round } of findGaps(chain?.steps ?? rounds)) {
    yield {
      kind: "needs-candidate",
      message: `${name}: its base ${shortId(round.base)} is not the head of a code round just before it`,
    };
  }
  if (scope.kind === "series") yield* startReasons(chain, scope.start);
}

/** A list vouches for its own rounds only. This says what a series would have blocked on. */
export function findUncovered({ scope: { kind, start }, rounds }: GateCase): string | undefined {
  if (kind === "series" || rounds.length === 0) return undefined;
  const first = findChain(rounds)?.candidate.round ?? rounds.find(({ round }) => isCodeStage(round.stage))?.round;
  if (!first) return "the code: these rounds reviewed only a plan";
  if (start === "anywhere") return undefined;
  if ("problem" in start) return `anything before ${shortId(first.base)}, where these rounds start`;
  if (first.base === start.commit) return undefined;
  return `the change from ${shortId(start.commit)}, the merge base with ${start.branch}, to ${shortId(first.base)}, where these rounds start`;
}

function* startReasons(chain: Chain | undefined, start: Start): Generator<Reason> {
  if (!chain) return yield { kind: "needs-candidate", message: "no candidate round has reviewed the code" };
  if (start === "anywhere") return;
  if ("problem" in start)
    return yield {
      kind: "not-acceptable",
      message: `cannot tell whether the whole change was reviewed. ${start.problem}`,
    };
  const { name, round } = chain.candidate;
  if (round.base === start.commit) return;
  yield {
    kind: "needs-candidate",
    message: `${name}: it starts at ${shortId(round.base)}, not at ${shortId(start.commit)}, the merge base with ${start.branch}`,
  };
}
