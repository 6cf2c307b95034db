import type { Report, ReportGroup } from "../../formats/schemas/report.ts";
import { sum, unique } from "../../support/collections.ts";
import { countOf } from "../../support/wording.ts";
import { describePlace, describeVerdict, sortReasons } from "../phrases.ts";
import { foldedList } from "./folded-list.ts";
import { anchorOf, renderBadge } from "./group.ts";
import { html, type Markup, prose } from "./markup.ts";
import { formatCost } from "./rounds.ts";

// The start of a reason that says that a finding is open. The page says that with its claim.
const IS_OPEN = /^\S+ \S+ \S+ is open(?: \(\w+\))?(?:$|[:.] )/;

/** The gate's state, and what stands in its way. Reasons about no finding come first: nothing else on the page shows them. */
export function renderVerdict(report: Report): Markup {
  const { general, byGroup } = sortReasons(report);
  const advisory = report.state === "complete" ? report.groups.filter(({ findings }) => findings[0]?.advisory) : [];
  return html`<section class="card verdict ${report.state}" aria-label="The gate">
    <div>
      <h2>${report.state}</h2>
      <p>${describeVerdict(report)}</p>
    </div>
    <dl class="figures">${renderFigures(report)}</dl>
    <div class="reasons">${foldedList([
      ...general,
      ...byGroup.map(([group, reasons]) => renderClaim(group, reasons)),
      ...advisory.map((group) => renderClaim(group, [])),
    ])}</div>
  </section>`;
}

function renderClaim(group: ReportGroup, reasons: readonly string[]): Markup {
  const remarks = unique(reasons.map((reason) => reason.replace(IS_OPEN, ""))).filter(Boolean);
  return html`${renderBadge(group)}
    <a href="#${anchorOf(group.round, group.findings[0]?.id ?? "")}">${prose(group.claim)}</a>
    <code class="place">${describePlace(group)}</code>
    ${remarks.map((remark) => html`<small>${prose(remark)}</small>`)}`;
}

function renderFigures({ groups, rounds }: Report): Markup[] {
  const figure = (label: string, value: string | number, unit: string) =>
    html`<div><dt>${label}</dt><dd>${value} <small>${unit}</small></dd></div>`;
  const findings = (label: string) => {
    const count = groups.filter(({ status }) => status === label.toLowerCase()).length;
    return figure(label, count, count === 1 ? "finding" : "findings");
  };
  const reviews = rounds.flatMap(({ reviewers }) => reviewers);
  const completed = reviews.filter(({ status }) => status === "completed").length;
  const costs = reviews.flatMap(({ usage }) => usage?.cost_usd ?? []);
  return [
    ...["Open", "Advisory", "Closed"].map(findings),
    figure("Completed", completed, `of ${countOf(reviews.length, "review")}`),
    ...(costs.length > 0 ? [figure("Known cost", formatCost(sum(costs)), "in all")] : []),
  ];
}
