import { nativeCopy } from "../engine/assignments.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { removeTree } from "../support/files.ts";

/** For rounds whose native answers are no longer needed. The project's test runner would find their copies. */
export function removeNativeWorkspaces(rounds: readonly RecordedRound[]): void {
  for (const { folder, round } of rounds) {
    const natives = Object.values(round.reviewers).filter(({ preset }) => preset === "native");
    for (const { name } of natives) removeTree(nativeCopy(folder, name).folder);
  }
}
