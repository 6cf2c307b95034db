import type { ReportFinding } from "../../formats/schemas/report.ts";
import { describeAppeal, withQuoteSource } from "../../ledger/wording.ts";
import { shortId } from "../../support/wording.ts";
import { describeDetails } from "../phrases.ts";
import { html, type Markup, prose } from "./markup.ts";

type DetailRow = [label: string, text: string | false | undefined];

const RECHECK_MEANINGS = {
  fixed: "found it fixed",
  present: "found it still there",
  mistaken: "found that it never was a defect",
  unknown: "could not tell",
};

/** What the reviewer said of a finding, and below that what has happened to it since. */
export function renderDetails(finding: ReportFinding): Markup {
  const proof = finding.ledger_line?.proof;
  const history = renderRows(describeHistory(finding));
  const outputs = (proof ? [proof.before, proof.after] : []).map(
    ({ commit, output }) =>
      output &&
      html`<details class="output"><summary>Output at ${shortId(commit)}</summary><pre>${output}</pre></details>`,
  );
  return html`<dl>${renderRows(describeDetails(finding, { withLocal: true }))}</dl>
    ${history.length > 0 && html`<dl class="history">${history}</dl>`}${outputs}`;
}

function describeHistory({ ledger_line: line, appeals, rechecks, state }: ReportFinding): DetailRow[] {
  // The two texts of a rechecked fix only repeat its rechecks.
  const checks = line?.rechecked_by ? undefined : line;
  const rows: DetailRow[] = [
    ["Rejection", line?.evidence],
    ...appeals.map((appeal): DetailRow => ["Appeal", describeAppeal(appeal)]),
    ...rechecks.map(
      ({ reviewer, round, verdict, reason }): DetailRow => [
        "Recheck",
        `${reviewer} ${RECHECK_MEANINGS[verdict]} in ${round}: ${reason}`,
      ],
    ),
    ["Failed before", checks?.failed_before],
    ["Passed after", checks?.passed_after],
    ["The user", line?.user_quote && withQuoteSource(line.user_quote, line)],
    ["Note", line?.note],
  ];
  const isToldAlready = rows.some(([, text]) => state === `open, ${text}`);
  return [...rows, ["State", line !== undefined && !isToldAlready && state]];
}

function renderRows(rows: readonly DetailRow[]): Markup[] {
  return rows.flatMap(([label, text]) => (text ? html`<dt>${label}</dt><dd>${prose(text)}</dd>` : []));
}
