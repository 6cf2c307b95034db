import { createHash } from "node:crypto";
import type { Report } from "../../formats/schemas/report.ts";
import { shortId } from "../../support/wording.ts";
import FINDINGS_STYLE from "./findings.css?raw";
import { renderFindings } from "./findings.ts";
import { foldedList } from "./folded-list.ts";
import { html, Markup } from "./markup.ts";
import PAGE_STYLE from "./page.css?raw";
import ROUNDS_STYLE from "./rounds.css?raw";
import { renderCapSignals, renderPurpose, renderRounds } from "./rounds.ts";
import SCRIPT_ELEMENT from "./script.html?raw";
import SMALL_SCREENS_STYLE from "./small-screens.css?raw";
import TRIAGE_STYLE from "./triage.css?raw";
import { renderVerdict } from "./verdict.ts";

const STYLE = [PAGE_STYLE, FINDINGS_STYLE, TRIAGE_STYLE, ROUNDS_STYLE, SMALL_SCREENS_STYLE].join("");
const SCRIPT = SCRIPT_ELEMENT.replace(/<\/?script>/g, "");

/** One file that needs no network. It can be read in full without its script. */
export function renderPage(report: Report): string {
  const { series, head, state, notes } = report;
  // Even if some text did get out of its element, the browser would run none of it and fetch nothing.
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${series}: ${state} · spar</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <header>
        <h1><span class="brand">spar</span> ${series} <code>${shortId(head)}</code></h1>
        <nav aria-label="Sections">
          <a href="#findings">Findings</a>${report.rounds.length > 0 && html`<a href="#rounds">Rounds</a>`}
        </nav>
        ${renderPurpose(report.rounds.findLast(({ round }) => round === (report.round ?? round))?.purpose)}
      </header>
      <main>
        ${renderVerdict(report)}
        ${renderFindings(report)}
        <div class="record">
          ${renderRounds(report)}
          <div>
            ${renderCapSignals(report)}
            ${notes.length > 0 && html`<section><h2>Also on record</h2><div class="card notes">${foldedList(notes)}</div></section>`}
          </div>
        </div>
      </main>
      <footer>Written by spar ${report.spar_version}. Findings are the claims of AI reviewers, in their own words.</footer>
      <script>${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.source;
}

function hashOf(source: string): string {
  // A browser hashes the text with its line endings made line feeds.
  return `'sha256-${createHash("sha256").update(source.replaceAll("\r\n", "\n")).digest("base64")}'`;
}
