import type { Figures, ReviewerStats } from "../../formats/schemas/stats.ts";
import { completedReviews } from "../../gate/attendance.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { compareRounds, isSameRound } from "../../ledger/read-series.ts";
import { withRechecks } from "../../ledger/rechecks.ts";
import { isRerun, packetKey, type RecordedRound } from "../../ledger/series.ts";
import type { Records } from "../../ledger/sharing/records.ts";
import { compareText, groupBy, sum } from "../../support/collections.ts";
import { secondsBetween } from "../../support/time.ts";
import { type CountedDefect, countDefects, listDefects } from "./defects.ts";
import { reviewerBehind } from "./seats.ts";
import { addUpSpending, type Expense, listExpenses } from "./spending.ts";

/** A round together with its reruns. */
interface ReviewedPacket {
  head: string;
  completedBy: string[];
  /** Also those who completed it before `since`. */
  everCompletedBy: string[];
  defects: CountedDefect[];
}

interface TalliedChange {
  rounds: RecordedRound[];
  packets: ReviewedPacket[];
}

/**
 * The figures of the rounds that began at `since` or later, with all that has become of their findings. It is pure.
 * `carriedHeads` are the reviewed heads that a gate has carried whole.
 */
export function tallySeries(series: readonly Records[], since?: Date, carriedHeads: readonly string[] = []): Figures {
  const changesBySeries = series.map((records) => listChanges(records, since)).filter(({ length }) => length > 0);
  const changes = changesBySeries.flat();
  const rounds = changes.flatMap((change) => change.rounds);
  const packets = changes.flatMap((change) => change.packets);
  const reviewed = changes.filter(isReviewed);
  const expenses = rounds.flatMap(listExpenses);
  const heads = new Set(packets.filter(({ completedBy }) => completedBy.length > 0).map(({ head }) => head));
  const carried = rounds.flatMap(({ round }) => (isRerun(round) ? [] : (round.carried_from ?? [])));
  return {
    series: changesBySeries.length,
    rounds: rounds.length,
    changes: {
      reviewed: reviewed.length,
      blocked: reviewed.filter((change) => change.rounds.some(hasBlocked)).length,
      with_fixed_defect: reviewed.filter((change) => countDefects(defectsIn(change.packets)).fixed > 0).length,
      not_reviewed: changes.length - reviewed.length,
    },
    ...addUpSpending(expenses),
    seconds: addUpSeconds(rounds.map(secondsOf)),
    carried: {
      whole: new Set(carriedHeads.filter((head) => heads.has(head))).size,
      rounds: carried.length,
      files: sum(carried.map(({ files }) => files.length)),
    },
    defects: countDefects(defectsIn(packets)),
    reviewers: [...groupBy(expenses, ({ reviewer }) => reviewer)]
      .map(([name, own]) => tallyReviewer(name, own, packets))
      .filter(({ calls }) => calls > 0)
      .sort((a, b) => compareText(a.name, b.name)),
  };
}

/** A restart gives a branch's name to new work, so it ends one change and begins another. */
function listChanges({ rounds, restarts }: Records, since: Date | undefined): TalliedChange[] {
  const all = withRechecks(rounds.map((shared) => ({ ...shared, folder: shared.name })).sort(compareRounds));
  const isWanted = ({ round }: RecordedRound) => !(since && new Date(round.started_at) < since);
  const endedBy = (recorded: RecordedRound) =>
    restarts.find((restart) => restart.rounds.some((entry) => isSameRound(entry, recorded)));
  return [...groupBy(all, endedBy).values()]
    .filter((own) => own.some(isWanted))
    .map((own) => ({
      rounds: own.filter(isWanted),
      packets: [...groupBy(own, ({ round }) => packetKey(round)).values()].map((same) =>
        tallyPacket(same, same.filter(isWanted)),
      ),
    }));
}

function tallyPacket(
  rounds: readonly [RecordedRound, ...RecordedRound[]],
  counted: readonly RecordedRound[],
): ReviewedPacket {
  const completed = new Set(completedReviews(rounds));
  const whoCompleted = ({ round }: RecordedRound) =>
    Object.values(round.reviewers).flatMap((record) =>
      completed.has(record) ? reviewerBehind(record.name, round) : [],
    );
  return {
    head: rounds[0].round.head,
    completedBy: counted.flatMap(whoCompleted),
    everCompletedBy: rounds.flatMap(whoCompleted),
    defects: listDefects(rounds, counted),
  };
}

function tallyReviewer(name: string, expenses: readonly Expense[], packets: readonly ReviewedPacket[]): ReviewerStats {
  const ownIn = (some: readonly ReviewedPacket[]) =>
    defectsIn(some)
      .map(({ reports, seenBy }) => ({ seenBy, reports: reports.filter(({ reviewer }) => reviewer === name) }))
      .filter(({ reports }) => reports.length > 0);
  // A reviewer that crashed has missed nothing, so only one that completed is a measure for another.
  const compared = packets
    .filter(({ everCompletedBy }) => everCompletedBy.some((other) => other !== name))
    .filter((packet) => packet.completedBy.includes(name) || ownIn([packet]).length > 0);
  const { found, fixed } = countDefects(ownIn(compared).filter(({ seenBy }) => seenBy.length === 1));
  return {
    name,
    ...addUpSpending(expenses),
    seconds: addUpSeconds(expenses.map(({ seconds }) => seconds)),
    defects: countDefects(ownIn(packets)),
    alone: compared.length > 0 ? { rounds: compared.length, found, fixed } : null,
  };
}

/** A review in parts can report findings, and block, without having completed. */
function isReviewed({ rounds, packets }: TalliedChange): boolean {
  return (
    packets.some(({ completedBy }) => completedBy.length > 0) || rounds.some(({ findings }) => findings.length > 0)
  );
}

/** Whether a finding stood in the way before anyone had decided about it. */
function hasBlocked({ round, findings }: RecordedRound): boolean {
  return findingStates({ round, findings, ledger: [] }).some(({ isOpen }) => isOpen);
}

/** A native reviewer answers after its round has finished. */
function secondsOf({ round: { started_at, finished_at = started_at, reviewers } }: RecordedRound): number {
  const answers = Object.values(reviewers).map(({ elapsed_seconds }) => elapsed_seconds);
  return Math.max(0, secondsBetween(started_at, finished_at) || 0, ...answers);
}

function addUpSeconds(seconds: readonly number[]): number {
  return Number(sum(seconds).toFixed(3));
}

function defectsIn(packets: readonly ReviewedPacket[]): CountedDefect[] {
  return packets.flatMap(({ defects }) => defects);
}
