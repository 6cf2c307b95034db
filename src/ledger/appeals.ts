import type { Appeal, LedgerLine } from "../formats/schemas/ledger.ts";

/** After this many, a rejection needs the user's words. */
export const MAX_LOST_APPEALS = 2;

export type AppealLine = LedgerLine & { appeal: Appeal };

/** What an appeal's line has in place of the id. 0.1.0 would take a line with the id for the finding's disposition. */
export function appealKey(id: string): string {
  return `appeal:${id}`;
}

/** The outcomes of a finding's appeals, in order. */
export function appealsOf(ledger: readonly LedgerLine[], id: string): AppealLine[] {
  return ledger.filter((line): line is AppealLine => line.finding === appealKey(id) && line.appeal !== undefined);
}

export function outcomeOf({ status, verdict, head }: Appeal): "upheld" | "lost" | "undecided" {
  if (status !== "completed") return "undecided";
  if (verdict === "present") return "lost";
  // The code in which a defect was found cannot hold its fix.
  return verdict === "mistaken" || (verdict === "fixed" && head !== undefined) ? "upheld" : "undecided";
}

export function lostAppeals(appeals: readonly AppealLine[]): Appeal[] {
  return appeals.map(({ appeal }) => appeal).filter((appeal) => outcomeOf(appeal) === "lost");
}

/** The appeal that decided on this very rejection, if one did. A loss outweighs a win that was merged in beside it. */
export function findRuling(appeals: readonly AppealLine[], rejection: LedgerLine): Appeal | undefined {
  const own = appeals.filter((line) => isSameRejection(line, rejection));
  return lostAppeals(own)[0] ?? own.find(({ appeal }) => outcomeOf(appeal) === "upheld")?.appeal;
}

function isSameRejection(a: LedgerLine, b: LedgerLine): boolean {
  return a.disposition === b.disposition && a.evidence === b.evidence && a.of === b.of;
}

/** Whether so many appeals were lost that only the user can still set the finding aside. */
export function isUsersToDecide(appeals: readonly AppealLine[]): boolean {
  return lostAppeals(appeals).length >= MAX_LOST_APPEALS;
}
