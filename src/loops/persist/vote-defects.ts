import type { Finding } from "../../formats/schemas/findings.ts";
import type { FinalRound, OpenFinding, PersistReport, VoteDefect } from "../../formats/schemas/persist.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { assignGroups, groupIdOf } from "../../ledger/groups.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { advisoryReason } from "../../ledger/severity.ts";
import { isDefect, summariseFinding } from "./findings.ts";
import type { PersistRun } from "./run.ts";
import { voteResultOnFix } from "./votes.ts";

// The reviews before the final round are no rounds, so no ledger holds their defects. The run's state does.

type Books = Pick<PersistRun, "state" | "config">;

export function keepVoteDefects({ state }: Books, findings: readonly Finding[]): void {
  const kept = state.vote_defects ?? [];
  const round = `vote-${new Set(kept.map((each) => each.round)).size + 1}`;
  for (const finding of findings.filter(isDefect)) {
    const isRepeated = ({ status, finding: other }: VoteDefect) =>
      status === "open" && REPEATED_KEYS.every((key) => other[key] === finding[key]);
    if (!kept.some(isRepeated)) kept.push({ round, finding, status: "open" });
  }
  state.vote_defects = kept;
}

const REPEATED_KEYS = ["location", "claim", "severity", "introduced_by_change"] as const;

/** Those that still stand in the way, under the project's `block_on`. */
export function openVoteDefects(books: Books): OpenFinding[] {
  return (books.state.vote_defects ?? [])
    .filter((defect) => statusOf(defect, books) === "open")
    .map(({ round, finding }) => summariseFinding(round, finding));
}

export function listVoteDefects(books: Books): PersistReport["vote_defects"] {
  return (books.state.vote_defects ?? []).map((defect) => ({
    ...summariseFinding(defect.round, defect.finding),
    status: statusOf(defect, books),
    settled_in: defect.settled_in,
  }));
}

/** A defect is settled if the final round reports it too, so that the ledger has it, or votes it gone. */
export function settleVoteDefects({ state }: Books, final: FinalRound, rounds: readonly RecordedRound[]): void {
  const recorded = rounds
    .filter(({ round }) => round.head_tree === state.head.tree)
    .flatMap(findingStates)
    .filter((finding) => isDefect(finding) && !finding.advisory);
  for (const defect of state.vote_defects?.filter(({ status }) => status === "open") ?? []) {
    const isGone =
      voteResultOnFix(state, final.reviews, summariseFinding(defect.round, defect.finding)) === "confirmed";
    const isRecorded = recorded.some((finding) => isSameDefect(defect.finding, finding));
    if (isGone || isRecorded)
      Object.assign(defect, { status: isRecorded ? "recorded" : "gone", settled_in: final.round });
  }
}

function statusOf({ status, finding }: VoteDefect, { config }: Books): VoteDefect["status"] | "advisory" {
  return status === "open" && advisoryReason(finding, config.block_on) ? "advisory" : status;
}

/** Grouping keeps one reviewer's findings apart, and these two may well be by the same one. */
function isSameDefect(earlier: Finding, later: Finding): boolean {
  const [a, b] = assignGroups([{ ...earlier, id: "vote", reviewer: "" }, later]).map(groupIdOf);
  return a === b;
}
