import type { Report, ReportRound } from "../../formats/schemas/report.ts";
import type { ReviewerRecord } from "../../formats/schemas/round.ts";
import {
  describeCaveats,
  describeModel,
  describeOutcome,
  describeStandpointReport,
  describeUsage,
} from "../../ledger/wording.ts";
import { formatSeconds, shortId } from "../../support/wording.ts";
import { describeCapSignals } from "../phrases.ts";
import { type Content, html, type Markup } from "./markup.ts";

export function renderRounds({ rounds }: Report): Content {
  return (
    rounds.length > 0 &&
    html`<section id="rounds"><h2>Rounds</h2><ol class="card timeline">${rounds.map(renderRound)}</ol></section>`
  );
}

export function renderCapSignals({ cap_report: capReport, rounds }: Report): Content {
  if (!capReport || rounds.length === 0) return undefined;
  const rows = describeCapSignals(capReport).map(([name, text]) => html`<dt>${name}</dt><dd>${text}</dd>`);
  const limits = Object.entries(capReport.limits).map(([signal, limit]) => html`<p><b>${signal}</b> ${limit}</p>`);
  return html`<section id="signals"><h2>Cap signals</h2><div class="card signals">
    <dl>${rows}</dl>
    <details class="output"><summary>What these cannot see</summary>${limits}</details>
  </div></section>`;
}

/** A purpose of several lines, such as commit messages, is folded below its first. */
export function renderPurpose(purpose: ReportRound["purpose"]): Content {
  if (!purpose) return undefined;
  const [first, ...rest] = purpose.text.trim().split(/\r?\n/);
  const opening = html`<b>${purpose.source === "commits" ? "Purpose, from the commits" : "Purpose"}</b> ${first}`;
  return rest.length > 0
    ? html`<details class="purpose"><summary>${opening}</summary><p>${rest.join("\n").trim()}</p></details>`
    : html`<p class="purpose">${opening}</p>`;
}

export function formatCost(usd: number): string {
  return `$${usd.toFixed(usd < 0.1 ? 3 : 2)}`;
}

function renderRound(current: ReportRound, index: number, rounds: readonly ReportRound[]): Markup {
  const { round, label, purpose, base, head, started_at, counted, superseded, reviewers } = current;
  const isWhole = reviewers.every(({ status }) => status === "completed");
  return html`<li class="${superseded ? "superseded" : isWhole ? "whole" : "partial"}">
    <h3>${round}${label && ` · ${label}`}</h3>
    <p class="facts">
      <code>${shortId(base)} → ${shortId(head)}</code>
      <time datetime="${started_at}">${started_at.replace("T", " ").replace(/:\d\d(\.\d+)?Z$/, " UTC")}</time>
      ${!counted && html`<span>not counted</span>`}${superseded && html`<span>superseded</span>`}
    </p>
    ${purpose?.text !== rounds[index - 1]?.purpose?.text && renderPurpose(purpose)}
    <table>
      <thead><tr><th>Reviewer</th><th>Status</th><th>Findings</th><th>Time</th><th>Cost</th></tr></thead>
      <tbody>${reviewers.map(renderReviewer)}</tbody>
    </table>
  </li>`;
}

function renderReviewer(record: ReviewerRecord): Markup {
  const { name, status, findings, usage } = record;
  const isCompleted = status === "completed";
  const remarks = [
    !isCompleted && record.reason && describeOutcome(record),
    describeStandpointReport(record),
    ...describeCaveats(record),
  ].filter(Boolean);
  return html`<tr>
    <th scope="row">${name}<small>${!record.required && "optional "}${describeModel(record)}</small></th>
    <td class="${isCompleted ? "good" : "bad"}">${status.replace("_", " ")}</td>
    <td>${findings ?? "–"}</td>
    <td>${formatSeconds(record.elapsed_seconds)}</td>
    <td title="${describeUsage(usage)}">${usage?.cost_usd === undefined ? "–" : formatCost(usage.cost_usd)}</td>
  </tr>${remarks.map((remark) => html`<tr class="remark"><td colspan="5">${remark}</td></tr>`)}`;
}
