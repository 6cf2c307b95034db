import type { ReportFinding, ReportGroup } from "../../formats/schemas/report.ts";
import { isBlockingClass } from "../../formats/vocabulary.ts";
import { describeKind, severityOf } from "../../ledger/severity.ts";
import { countOf } from "../../support/wording.ts";
import { describeAgreement, describePlace } from "../phrases.ts";
import { renderDetails } from "./details.ts";
import { renderDiff } from "./diff.ts";
import { type Content, html, type Markup, prose } from "./markup.ts";
import { renderTriage } from "./triage.ts";

/** A group's card. It has a headline for each of its findings, and shows that of the first which the filters let through. */
export function renderGroup(group: ReportGroup): Markup {
  const { round, status, findings } = group;
  return html`<details class="card group" ${status === "open" && "open"}>
    <summary>
      ${findings.map(({ id }) => html`<span class="anchor" id="${anchorOf(round, id)}"></span>`)}
      ${findings.map((finding, index) => renderHeadline(group, finding, index === 0))}
    </summary>
    <div class="body">
      <div class="words">${findings.map((finding, index) => renderFinding(round, finding, index === 0))}</div>
      <div class="code">${renderDiff(group)}${renderTriage(group)}</div>
    </div>
  </details>`;
}

/** It is made of the finding's own name, so that a link outlasts triage and regrouping. */
export function anchorOf(round: string, id: string): string {
  return `${round}/${id}`.replace(/[^\w./-]/g, (character) => `~${character.charCodeAt(0).toString(16)}`);
}

/** What the filters can ask of a finding. Only defects and questions have a severity that counts. */
export function facetsOf(round: string, finding: ReportFinding) {
  const { status, reviewer } = finding;
  const severity = isBlockingClass(finding.class) ? severityOf(finding) : "";
  return { status, severity, class: finding.class, reviewer, round };
}

export function renderBadge(finding: Pick<ReportFinding, "class" | "severity" | "status">): Markup {
  const { status, severity } = finding;
  const standing = isBlockingClass(finding.class) && status === "advisory" && "advisory ";
  return html`<span class="badge ${finding.class} ${status} ${severity}">${standing}${describeKind(finding)}</span>`;
}

function renderHeadline(group: ReportGroup, finding: ReportFinding, isShown: boolean): Markup {
  const { id, status, claim, location } = finding;
  return html`<div class="headline ${status}" ${!isShown && "hidden"}>
    <h3>${prose(claim)}</h3>
    <span class="facts">
      ${renderBadge(finding)}${renderLostAppeals(finding)}
      <code class="place">${describePlace({ findings: [finding], location })}</code>
      <span class="${group.reviewers.length > 1 && "agreement"}">${describeAgreement(group)}</span>
      <a href="#${anchorOf(group.round, id)}" title="A link to this finding">${group.round}/${id}</a>
      ${status !== "open" && html`<span class="state">${finding.state}</span>`}
    </span>
  </div>`;
}

function renderLostAppeals({ appeals }: ReportFinding): Content {
  const lost = appeals.filter(({ verdict }) => verdict === "present").length;
  return lost > 0 && html`<span class="badge lost">rejection lost ${countOf(lost, "appeal")}</span>`;
}

function renderFinding(round: string, finding: ReportFinding, isLeading: boolean): Markup {
  const { id, confidence, status, claim } = finding;
  const facets = Object.entries(facetsOf(round, finding)).map(([name, value]) => html` data-${name}="${value}"`);
  return html`<details class="finding${isLeading && " leading"}" ${facets} ${isLeading && "open"}>
    <summary>
      <span class="byline"><b>${id}</b> ${describeKind(finding)} · ${confidence} confidence · ${status}</span>
      <span class="claim">${prose(claim)}</span>
    </summary>
    ${renderDetails(finding)}
  </details>`;
}
