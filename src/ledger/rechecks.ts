import path from "node:path";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import type { Round } from "../formats/schemas/round.ts";
import { isAfter } from "../support/time.ts";
import { sawSameCode } from "./same-change.ts";
import type { LaterRecheck, RecordedRound } from "./series.ts";

/** Gives each round what the reviewers of the others have said of its findings. */
export function withRechecks(rounds: readonly RecordedRound[]): RecordedRound[] {
  const said = rounds.flatMap(({ name, round }) =>
    Object.values(round.reviewers).flatMap(({ name: reviewer, status, rechecks = [], attempts }) =>
      // A review in parts can have seen that a defect is still there, and not have completed.
      rechecks
        .filter(({ verdict }) => status === "completed" || verdict === "present")
        .flatMap((recheck) => {
          const target = round.rechecks_on?.find(({ finding }) => finding === recheck.finding);
          const answeredAt = attempts.at(-1)?.finished_at ?? round.finished_at ?? round.started_at;
          const later = {
            ...recheck,
            finding: path.basename(recheck.finding),
            fix: target?.fix,
            round: name,
            reviewer,
            answeredAt,
            stage: round.stage,
            base: round.base,
            head: round.head,
            tree: round.head_tree,
            commits: recheck.verdict === "present" ? listSeenCommits(round, rounds) : [],
          };
          return target ? { target, later } : [];
        }),
    ),
  );
  return rounds.map((recorded) => {
    const { sequence, started_at } = recorded.round;
    const own = said.filter(({ target }) => target.sequence === sequence && target.started_at === started_at);
    return own.length > 0 ? { ...recorded, rechecks: own.map(({ later }) => later) } : recorded;
  });
}

/** A reword or a clean rebase leaves the same code, so a `present` speaks against the commits of those rounds too. */
function listSeenCommits(round: Round, rounds: readonly RecordedRound[]): string[] {
  return rounds.flatMap(({ round: other }) => (sawSameCode(round, other) && other.rechecked_commits) || []);
}

/** Whether a `present` was said of code that held this fix. */
export function contradictsFix({ fix, commits, answeredAt }: LaterRecheck, line: LedgerLine): boolean {
  const isHeld = [line.commit, line.reviewed_head].some((commit) => commit && commits.includes(commit));
  // A rebase renames commits, so a fix that was claimed before the answer counts as seen too.
  return isHeld || fix === line.commit || !isAfter(line.recorded_at, answeredAt);
}
