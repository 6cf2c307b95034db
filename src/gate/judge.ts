import { isCodeStage } from "../formats/vocabulary.ts";
import { findingStates } from "../ledger/finding-states.ts";
import { describeDamage } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { isSkipped } from "../ledger/series.ts";
import { takeAttendance } from "./attendance.ts";
import { findSuperseded } from "./chain.ts";
import type { GateCase, Judgment, Reason } from "./gate-case.ts";
import { underPolicy } from "./policy.ts";
import { attendanceReasons } from "./reasons/attendance.ts";
import { coverageReasons, findUncovered } from "./reasons/coverage.ts";
import { findingReasons, rankFindingReasons } from "./reasons/findings.ts";
import { notReviewedReasons } from "./reasons/not-reviewed.ts";
import { capReasons, roundReasons } from "./reasons/records.ts";
import { verdictReasons } from "./reasons/verdicts.ts";

/** `complete` means that no rule found any reason. */
export function judgeGate(gateCase: GateCase): Judgment {
  const { fit } = gateCase;
  const chain = gateCase.scope.kind === "series" ? fit.chain : undefined;
  const held = gateCase.rounds.filter(({ round }) => !isSkipped(round));
  const superseded = fit.kind === "skipped" ? new Set(held) : findSuperseded(gateCase.rounds, chain);
  const attendanceOf = takeAttendance(gateCase.rounds);
  const standing = held.filter((recorded) => !superseded.has(recorded));
  const last = chain?.tip ?? standing.findLast(({ round }) => isCodeStage(round.stage)) ?? standing.at(-1);
  const lostFixes = last?.round.lost_fixes ?? [];
  const rounds = gateCase.rounds.map((recorded) => {
    const judged = withoutLostProofs(underPolicy(recorded, gateCase.policy), lostFixes);
    return {
      ...judged,
      states: findingStates(judged),
      attendance: attendanceOf(recorded),
      isSuperseded: superseded.has(recorded),
    };
  });

  const damage = gateCase.damage.map(
    (each): Reason => ({ kind: "damage", damage: each, message: describeDamage(each) }),
  );
  const others = [
    ...rounds.flatMap((round) => (round.folder === last?.folder ? [...verdictReasons(round)] : [])),
    ...coverageReasons(gateCase, chain, last),
    ...notReviewedReasons(gateCase),
    ...roundReasons(rounds, gateCase),
    ...gateCase.series.flatMap((series) => capReasons(series, gateCase)),
  ];
  const aboutFindings = rounds.flatMap((round) => [...findingReasons(round, gateCase)]);
  const blocking = [...damage, ...rankFindingReasons(aboutFindings, damage.length + others.length > 0), ...others];
  const degrading = rounds.flatMap((round) =>
    round.isSuperseded || isSkipped(round.round) ? [] : [...attendanceReasons(round)],
  );
  const state = blocking.length > 0 ? "blocked" : degrading.length > 0 ? "degraded" : "complete";
  return {
    state,
    reasons: [...blocking, ...degrading],
    rounds,
    chain,
    lostFixes,
    notCovered: findUncovered(gateCase),
    lastReviewedHead: last?.round.head,
    carriedFrom: fit.kind === "carried" ? last?.round.head : undefined,
  };
}

/** A proof speaks of the fix as it was. Once the head has lost some of that, only the author's word is left. */
function withoutLostProofs(recorded: RecordedRound, lostFixes: readonly string[]): RecordedRound {
  const ledger = recorded.ledger.map((line) =>
    lostFixes.includes(line.commit ?? "") ? { ...line, proof: undefined } : line,
  );
  return { ...recorded, ledger };
}
