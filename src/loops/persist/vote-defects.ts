import type { Finding } from "../../formats/schemas/findings.ts";
import type {
  FinalRound,
  OpenFinding,
  PersistReport,
  PersistState,
  VoteDefect,
} from "../../formats/schemas/persist.ts";
import { isBlockingClass } from "../../formats/vocabulary.ts";
import { isDemoted } from "../../ledger/classes.ts";
import { findingStates, originalOf } from "../../ledger/finding-states.ts";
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
  const round = `vote-${Number(kept.at(-1)?.round.replace("vote-", "") ?? 0) + 1}`;
  for (const finding of findings.filter((each) => isBlockingClass(each.class) || isDemoted(each))) {
    const isRepeated = ({ status, finding: other }: VoteDefect) =>
      status !== "gone" && REPEATED_KEYS.every((key) => other[key] === finding[key]);
    if (!kept.some(isRepeated)) kept.push({ round, finding, status: "open" });
  }
  state.vote_defects = kept;
}

const REPEATED_KEYS = ["class", "location", "claim", "severity", "introduced_by_change"] as const;

/** Those that still stand in the way, under the project's `block_on`. */
export function openVoteDefects(books: Books): OpenFinding[] {
  return (books.state.vote_defects ?? [])
    .filter((defect) => statusOf(defect, books) === "open")
    .map(({ round, finding }) => summariseFinding(round, finding));
}

/** Those that each final round rechecks, and that a new run takes over. A `recorded` one may only resemble its record. */
export function unsettledVoteDefects({ state, config }: Books): VoteDefect[] {
  return (state.vote_defects ?? []).filter(({ status, finding }) => status !== "gone" && !isAdvisory(finding, config));
}

export function listVoteDefects(books: Books): PersistReport["vote_defects"] {
  return (books.state.vote_defects ?? []).map((defect) => ({
    ...summariseFinding(defect.round, defect.finding),
    status: statusOf(defect, books),
    settled_in: defect.settled_in,
  }));
}

/** A defect is left to the ledger while that has one like it which is not fixed. Otherwise it has to be voted gone. */
export function settleVoteDefects({ state }: Books, final: FinalRound, rounds: readonly RecordedRound[]): void {
  for (const defect of state.vote_defects?.filter(({ status }) => status !== "gone") ?? []) {
    const record = rounds
      .filter(({ name, round }) => round.head_tree === state.head.tree || name === defect.settled_in)
      .findLast((recorded) => holdsUnfixed(recorded, defect.finding));
    const vote = voteResultOnFix(state, final.reviews, summariseFinding(defect.round, defect.finding));
    if (record) Object.assign(defect, { status: "recorded", settled_in: record.name });
    else if (vote === "confirmed") Object.assign(defect, { status: "gone", settled_in: final.round });
    else reopen(defect);
  }
}

/** Takes back what a final round has settled, because the code that it saw will not stay. */
export function reopenVoteDefects({ vote_defects: defects = [] }: PersistState, { round }: FinalRound): void {
  for (const defect of defects) if (defect.settled_in === round) reopen(defect);
}

function reopen(defect: VoteDefect): void {
  Object.assign(defect, { status: "open", settled_in: undefined });
}

function statusOf({ status, finding }: VoteDefect, { config }: Books): VoteDefect["status"] | "advisory" {
  return status === "open" && isAdvisory(finding, config) ? "advisory" : status;
}

function isAdvisory(finding: Finding, { block_on }: Books["config"]): boolean {
  return !isDefect(finding) || advisoryReason(finding, block_on) !== undefined;
}

function holdsUnfixed(recorded: RecordedRound, defect: Finding): boolean {
  const states = findingStates(recorded);
  return states
    .filter((finding) => isDefect(finding) && !finding.advisory)
    .filter((finding) => originalOf(finding, states).line?.disposition !== "fix")
    .some((finding) => isSameDefect(defect, finding));
}

/** Grouping keeps one reviewer's findings apart, and these two may well be by the same one. */
function isSameDefect(earlier: Finding, later: Finding): boolean {
  const [a, b] = assignGroups([{ ...earlier, id: "vote", reviewer: "" }, later]).map(groupIdOf);
  return a === b;
}
