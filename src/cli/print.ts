import type { NextStep } from "../formats/schemas/command-output.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import { type GateState, isBlockingClass } from "../formats/vocabulary.ts";
import { isDemoted } from "../ledger/classes.ts";
import type { FindingState } from "../ledger/finding-states.ts";
import { listGroups } from "../ledger/groups.ts";
import { describeKind } from "../ledger/severity.ts";
import { describeCaveats, describeModel, describeOutcome, describeUsage } from "../ledger/wording.ts";
import { describeAgreement } from "../report/phrases.ts";
import { oneLine, suggestedCommand } from "../support/safe-text.ts";
import { type Output, styled } from "./terminal.ts";

const MAX_LISTED = 30;
const STATE_STYLES = { complete: "green", degraded: "yellow", blocked: "red" } as const;

type ListedFinding = Pick<Finding, "id" | "group" | "reviewer" | "class" | "severity" | "location" | "claim"> &
  Partial<Pick<FindingState, "proposed_class" | "advisory">>;

export function printReviewers(output: Output, records: readonly ReviewerRecord[]): void {
  const width = Math.max(...records.map(({ name }) => name.length));
  for (const record of records) {
    const details = [describeModel(record), describeUsage(record.usage)].filter(Boolean).join("; ");
    const outcome = styled(record.status === "completed" ? "green" : "yellow", oneLine(describeOutcome(record)));
    const indent = " ".repeat(width + 4);
    output.line(`  ${record.name.padEnd(width)}  `, outcome);
    if (details) output.line(styled("dim", indent + oneLine(details)));
    for (const caveat of describeCaveats(record)) output.line(styled("yellow", indent + oneLine(caveat)));
  }
}

/** One entry per group, the worst first, with each reviewer's own wording. */
export function printFindings(output: Output, findings: readonly ListedFinding[]): void {
  const groups = listGroups(findings);
  for (const { members, reviewers } of groups.slice(0, MAX_LISTED)) {
    const [lead] = members;
    const isAdvisory = lead.advisory && members.every((member) => member.advisory || !isBlockingClass(member.class));
    const agreement = reviewers.length > 1 ? `  ${describeAgreement({ reviewers, findings: members })}` : "";
    output.line(
      "  ",
      isAdvisory
        ? styled("yellow", `advisory ${describeKind(lead)}`)
        : styled(isBlockingClass(lead.class) ? "red" : "dim", describeKind(lead)),
      "  ",
      styled("bold", oneLine(lead.location)),
      styled("dim", agreement),
    );
    for (const member of members) {
      const { id, claim, proposed_class = member.class } = member;
      const kind = describeKind(member);
      const remarks = [
        kind !== describeKind(lead) && kind,
        isDemoted({ ...member, proposed_class }) && "reported as a defect",
      ].filter(Boolean);
      output.line(`    ${oneLine(id)}${remarks.length > 0 ? ` (${remarks.join(", ")})` : ""}  ${oneLine(claim)}`);
    }
  }
  if (groups.length > MAX_LISTED) output.line(`  and ${groups.length - MAX_LISTED} more, which "spar summary" shows`);
}

export function printGateState(output: Output, state: GateState, reasons: readonly string[], prefix = ""): void {
  output.line(prefix, styled(STATE_STYLES[state], state));
  printList(output, reasons);
}

/** Never cut short: whoever merges reads these, and the one that matters could be the last. */
export function printNotes(output: Output, notes: readonly string[]): void {
  if (notes.length > 0) output.line("Also on record:");
  for (const note of notes) output.line(`  - ${oneLine(note)}`);
}

export function printList(output: Output, items: readonly string[]): void {
  for (const item of items.slice(0, MAX_LISTED)) output.line(`  - ${oneLine(item)}`);
  if (items.length > MAX_LISTED) output.line(`  and ${items.length - MAX_LISTED} more`);
}

export function printNextSteps(output: Output, steps: readonly NextStep[]): void {
  steps.forEach(({ argv, why }, index) => {
    output.line(index === 0 ? "Next: " : "  or: ", styled("cyan", suggestedCommand(argv)));
    output.line(styled("dim", `      (${oneLine(why)})`));
  });
}
