import { findingReference } from "../../formats/round-files.ts";
import type { Appeal } from "../../formats/schemas/ledger.ts";
import type { DefectCounts } from "../../formats/schemas/stats.ts";
import { findRuling, lostAppeals } from "../../ledger/appeals.ts";
import { type FindingState, findingStates, originalOf } from "../../ledger/finding-states.ts";
import { assignGroups, groupIdOf } from "../../ledger/groups.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { reviewerBehind } from "./seats.ts";

/** Where the findings of one defect differ, the first of these that any of them has is the defect's. */
const FATES = ["fixed", "open", "deferred", "rejected"] as const;

/** One reviewer's report of a defect, and what became of it. */
interface DefectReport {
  reviewer: string;
  fate: (typeof FATES)[number];
  onAppeal?: "real" | "mistaken";
}

/** One bug, however many findings describe it. */
export interface CountedDefect {
  reports: DefectReport[];
  /** Everyone who reported it, also under a milder class. */
  seenBy: string[];
}

/** The defects that the `counted` rounds reported, among all that reviewed one packet: a round and its reruns. */
export function listDefects(rounds: readonly RecordedRound[], counted: readonly RecordedRound[]): CountedDefect[] {
  const groups = findGroups(rounds);
  const findings = rounds.flatMap((recorded) => {
    const states = findingStates(recorded);
    const groupOf = ({ id }: FindingState) => groups.get(findingReference(recorded.name, id));
    return states.map((state) => {
      const original = originalOf(state, states);
      const reviewer = reviewerBehind(state.reviewer, recorded.round);
      return { recorded, reviewer, state, original, group: groupOf(state), bug: groupOf(original) };
    });
  });
  const byGroup = groupBy(findings, ({ group }) => group);
  return [...groupBy(findings, ({ bug }) => bug).values()].flatMap((members) => {
    const reports = members.flatMap(({ recorded, reviewer, state, original }) =>
      state.class === "defect" && counted.includes(recorded) ? { reviewer, ...outcomeOfReport(state, original) } : [],
    );
    const peers = members.flatMap(({ group }) => byGroup.get(group) ?? []);
    return reports.length > 0 ? { reports, seenBy: unique(peers.map(({ reviewer }) => reviewer)) } : [];
  });
}

export function countDefects(defects: readonly CountedDefect[]): DefectCounts {
  const fates = defects.map(({ reports }) => FATES.find((fate) => reports.some((report) => report.fate === fate)));
  const rulings = defects.map(({ reports }) => reports.flatMap(({ onAppeal }) => onAppeal ?? []));
  const withFate = (fate: DefectReport["fate"]) => fates.filter((each) => each === fate).length;
  return {
    found: defects.length,
    fixed: withFate("fixed"),
    rejected: withFate("rejected"),
    deferred: withFate("deferred"),
    open: withFate("open"),
    judged_real: rulings.filter((each) => each.includes("real")).length,
    judged_mistaken: rulings.filter((each) => each.length > 0 && !each.includes("real")).length,
  };
}

/** By `ROUND/ID`. Recorded groups end at their round, and the original spar recorded none, so those are grouped here. */
function findGroups(rounds: readonly RecordedRound[]): Map<string, string> {
  const findings = rounds.flatMap(({ name, findings }) =>
    findings.map((finding) => ({ ...finding, id: findingReference(name, finding.id) })),
  );
  const isGrouped =
    rounds.filter((each) => each.findings.length > 0).length < 2 && findings.every(({ group }) => group);
  return new Map((isGrouped ? findings : assignGroups(findings)).map((finding) => [finding.id, groupIdOf(finding)]));
}

/** A duplicate shares the fate of its original. */
function outcomeOfReport(state: FindingState, original: FindingState): Omit<DefectReport, "reviewer"> {
  const ruling = original.line && findRuling(original.appeals, original.line);
  const fate = state.isClosed ? fateOfClosed(original, ruling) : "open";
  const isMistaken = fate === "rejected" && ruling?.verdict === "mistaken";
  const isReal = lostAppeals([...state.appeals, ...original.appeals]).length > 0;
  return { fate, onAppeal: isMistaken ? "mistaken" : isReal ? "real" : undefined };
}

function fateOfClosed({ line }: FindingState, ruling: Appeal | undefined): DefectReport["fate"] {
  if (line?.disposition === "fix" || ruling?.verdict === "fixed") return "fixed";
  return line?.disposition === "defer" ? "deferred" : "rejected";
}
