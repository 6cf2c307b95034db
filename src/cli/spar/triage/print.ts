import type { ExcerptLine, ReportGroup } from "../../../formats/schemas/report.ts";
import { describeKind } from "../../../ledger/severity.ts";
import { describeDisposition, describeOverruled } from "../../../ledger/wording.ts";
import { DIFF_SIGNS } from "../../../report/excerpt.ts";
import { describeAgreement, describeCut, describeDetails, describePlace } from "../../../report/phrases.ts";
import type { TriageResult } from "../../../series/triage.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { truncate } from "../../../support/wording.ts";
import { type Output, styled } from "../../terminal.ts";

const LINE_STYLES = { context: "dim", added: "green", removed: "red" } as const;

export function printTriaged(output: Output, { line, duplicates, overruled }: TriageResult): void {
  output.line(oneLine(`${line.finding}: ${describeDisposition(line)}`));
  if (overruled) output.line(styled("yellow", oneLine(`It is not closed yet: ${describeOverruled(overruled)}.`)));
  if (overruled?.kind === "needs-appeal") output.line('"spar appeal" has a reviewer judge it.');
  for (const { id, claim } of duplicates) output.line(oneLine(`${id}: duplicate of ${line.finding} (${claim})`));
}

/** The code comes first, so that on a small screen it is the words that stay in view above the question. */
export function printGroup(output: Output, group: ReportGroup, progress: string): void {
  const [lead, ...others] = group.findings;
  output.line();
  output.line(
    styled("red", describeKind(group)),
    "  ",
    styled("bold", oneLine(describePlace(group))),
    styled("dim", `  ${oneLine(group.round)}; ${describeAgreement(group)}; ${progress}`),
  );
  output.line();
  for (const line of group.excerpt) printCodeLine(output, line);
  const aboutExcerpt = group.no_excerpt ?? describeCut(group);
  if (aboutExcerpt) output.line(styled("dim", `  ${aboutExcerpt}`));
  output.line();
  output.line(styled("bold", oneLine(`${lead?.id}: ${group.claim}`)));
  for (const [label, text] of lead ? describeDetails(lead) : [])
    output.line(styled("dim", `  ${label}: `), oneLine(text));
  for (const { id, claim, open, state } of others)
    output.line(oneLine(`${id}: ${claim}`), styled("dim", open ? "" : ` (${oneLine(state)})`));
}

function printCodeLine(output: Output, { kind, base, head, text, cited }: ExcerptLine): void {
  const row = `${String(head ?? base).padStart(5)} ${DIFF_SIGNS[kind]} ${text.replaceAll("\t", "    ")}`;
  const style = cited && kind === "context" ? "bold" : LINE_STYLES[kind];
  output.line(styled("cyan", cited ? ">" : " "), styled(style, truncate(row, output.columns() - 1)));
}
