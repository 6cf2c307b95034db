import type { Report, ReportGroup, ReportRound } from "../../../formats/schemas/report.ts";
import { groupFindings } from "../../../ledger/grouping/group-findings.ts";
import { compareHarm } from "../../../ledger/groups.ts";
import { isAfter } from "../../../support/time.ts";

/**
 * Gives a test of whether a group only says again what a group of another round says. The ledger groups within a round,
 * so here each round counts as one reviewer. A wrong guess costs a thread, and never a finding.
 */
export function createRepeatTest({ groups, rounds }: Report): (group: ReportGroup, other: ReportGroup) => boolean {
  const ids = groupFindings(
    groups.map(({ round, claim, in_head: place, findings: [lead] }, index) => ({
      id: String(index),
      reviewer: round,
      path: place?.path ?? lead?.path ?? "",
      lines: place?.lines,
      claim,
      detail: lead?.failure_scenario ?? "",
    })),
  );
  const likeness = new Map(groups.map((group, index) => [group, ids[index]]));
  const starts = new Map(rounds.map(({ round, started_at }) => [round, started_at]));
  // What is reported after it was closed has come back, which is news.
  const wasClosedBefore = ({ status, findings: [lead] }: ReportGroup, round: string) =>
    status === "closed" && !isAfter(lead?.ledger_line?.recorded_at ?? "", starts.get(round) ?? "");
  return (group, other) =>
    group.round !== other.round &&
    likeness.get(group) === likeness.get(other) &&
    compareHarm(other, group) <= 0 &&
    !wasClosedBefore(other, group.round) &&
    !isFixed(other, group.round, rounds);
}

/** A fix is often recorded after the round that saw it. What that round reports there is a new bug, or the fix failed. */
function isFixed(group: ReportGroup, round: string, rounds: readonly ReportRound[]): boolean {
  const [lead] = group.findings;
  if (group.status === "closed")
    return lead?.ledger_line?.disposition === "fix" && mayHaveSeenFix(group, round, rounds);
  const rechecks = lead?.rechecks.filter((recheck) => recheck.round === round) ?? [];
  return rechecks.length > 0 && rechecks.every(({ verdict }) => verdict === "fixed");
}

/** It must have come after every round that saw the bug, and have reviewed another head. */
function mayHaveSeenFix(group: ReportGroup, name: string, rounds: readonly ReportRound[]): boolean {
  const stillThere = group.findings[0]?.rechecks.filter(({ verdict }) => verdict === "present") ?? [];
  const sawBug = new Set([group, ...stillThere].map(({ round }) => round));
  const later = rounds.find(({ round }) => round === name);
  return rounds
    .filter(({ round }) => sawBug.has(round))
    .every(({ head, started_at }) => later && later.head !== head && isAfter(later.started_at, started_at));
}
