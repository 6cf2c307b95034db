import type { Appeal, LedgerLine } from "../formats/schemas/ledger.ts";

/** After this many, a rejection needs the user's words. */
export const MAX_LOST_APPEALS = 2;

export type AppealLine = LedgerLine & { appeal: Appeal };

/** The outcomes of a finding's appeals, in order. */
export function appealsOf(ledger: readonly LedgerLine[], id: string): AppealLine[] {
  return ledger.filter((line): line is AppealLine => line.finding === id && line.appeal !== undefined);
}

export function countLostAppeals(appeals: readonly AppealLine[]): number {
  return appeals.filter((line) => hasVerdict(line, "present")).length;
}

/** The appeal that decided on this very rejection, if one did. A loss outweighs a win that was merged in beside it. */
export function findRuling(appeals: readonly AppealLine[], rejection: LedgerLine): Appeal | undefined {
  const own = appeals.filter((line) => isSameRejection(line, rejection));
  return (own.find((line) => hasVerdict(line, "present")) ?? own.find((line) => hasVerdict(line, "mistaken")))?.appeal;
}

function isSameRejection(a: LedgerLine, b: LedgerLine): boolean {
  return a.disposition === b.disposition && a.evidence === b.evidence && a.of === b.of;
}

function hasVerdict({ appeal }: AppealLine, verdict: Appeal["verdict"]): boolean {
  return appeal.status === "completed" && appeal.verdict === verdict;
}

/** Whether so many appeals were lost that only the user can still set the finding aside. */
export function isUsersToDecide(appeals: readonly AppealLine[]): boolean {
  return countLostAppeals(appeals) >= MAX_LOST_APPEALS;
}
