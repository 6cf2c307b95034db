import type { Report, ReportGroup } from "../../formats/schemas/report.ts";
import { SEVERITIES } from "../../formats/vocabulary.ts";
import { unique } from "../../support/collections.ts";
import { explainNoGroups } from "../phrases.ts";
import { facetsOf, renderGroup } from "./group.ts";
import { html, type Markup } from "./markup.ts";

export function renderFindings(report: Report): Markup {
  const { groups, round } = report;
  return html`<section id="findings" aria-labelledby="findings-title">
    <div class="section-head">
      <h2 id="findings-title">Findings${round && ` of ${round}`}</h2>
      ${groups.length > 0 && renderFilters(groups)}
    </div>
    ${groups.length > 0 ? groups.map(renderGroup) : html`<p class="card empty">${explainNoGroups(report)}</p>`}
    <p id="no-match" class="card empty" hidden>No finding matches these filters.</p>
  </section>`;
}

/** Hidden until the script shows it, because it is of no use without. */
function renderFilters(groups: readonly ReportGroup[]): Markup {
  const facets = groups.flatMap(({ round, findings }) => findings.map((finding) => facetsOf(round, finding)));
  const filter = (name: keyof ReturnType<typeof facetsOf>, order: readonly string[] = []) => {
    const values = unique(facets.map((each) => each[name])).sort((a, b) => order.indexOf(a) - order.indexOf(b));
    const options = values.map((value) => value && html`<option value="${value}">${value}</option>`);
    return (
      values.length > 1 &&
      html`<select name="${name}" aria-label="Filter by ${name}"><option value="">Any ${name}</option>${options}</select>`
    );
  };
  return html`<form id="filters" role="search" hidden>
    <p id="shown" role="status"></p>
    <input type="search" name="text" placeholder="Search findings" aria-label="Search findings">
    ${filter("status")}${filter("severity", SEVERITIES)}${filter("class")}${filter("reviewer")}${filter("round")}
  </form>`;
}
