import { byPath, isSameFileChange } from "../ledger/same-change.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { hasSameStageAndRange } from "../ledger/series.ts";
import type { Chain } from "./chain.ts";
// What records alone can say of a change whose commits have been renamed.

/** The files that a partial round takes as reviewed, although the round before it covered another change of them. */
export function findWronglyCarried(step: RecordedRound, steps: readonly RecordedRound[]): string[] {
  const { carried_from, change } = step.round;
  const earlier = steps
    .slice(0, steps.indexOf(step))
    .findLast(({ round }) => !hasSameStageAndRange(round, step.round))?.round;
  // A round of 0.1.0 has no fingerprints. Its commits were compared when the partial round was held.
  if (!carried_from || !earlier?.change) return [];
  const [before, now] = [byPath(earlier.change.files), byPath(change?.files ?? [])];
  return carried_from.files.filter((path) => {
    const file = now.get(path);
    return !file || !isSameFileChange(file, before.get(path));
  });
}

/** The fix commits that, by the records, are part of the change that a chain has reviewed. */
export function findReviewedFixes({ tip: { round } }: Chain, rounds: readonly RecordedRound[]): Set<string> {
  const lines = rounds.flatMap(({ ledger }) => ledger).filter((line) => line.reviewed_head === round.head);
  return new Set([
    round.head,
    ...(round.change?.fixes ?? []),
    // For a fix that another clone recorded while the round was held.
    ...(round.rechecked_commits ?? []),
    ...lines.flatMap(({ commit }) => commit ?? []),
  ]);
}
