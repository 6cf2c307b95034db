import type { ReportGroup } from "../../formats/schemas/report.ts";
import { isPlaceholder, suggestedCommand } from "../../support/safe-text.ts";
import { type Content, html, type Markup } from "./markup.ts";

/** Every command that can close a group. The script shows one at a time, with a field for each of its placeholders. */
export function renderTriage({ triage }: ReportGroup): Content {
  const choices = triage.map(({ disposition }) => html`<button type="button" class="choice">${disposition}</button>`);
  return (
    triage.length > 0 &&
    html`<div class="triage">
      <div class="choices" role="group" aria-label="Triage command" hidden>${choices}</div>
      ${triage.map(({ argv }) => renderCommand(argv))}
      <button type="button" class="copy" aria-live="polite" hidden>Copy command</button>
    </div>`
  );
}

function renderCommand(argv: readonly string[]): Markup {
  const fields = argv
    .filter(isPlaceholder)
    .map((word) => html`<label hidden>${word.slice(1, -1)}<input type="text" autocomplete="off"></label>`);
  const words = argv.map((word, index) => {
    const text = `${index > 0 ? " " : ""}${suggestedCommand([word])}`;
    return isPlaceholder(word) ? html`<var data-placeholder="${text}">${text}</var>` : text;
  });
  return html`<div class="command">${fields}<code>${words}</code></div>`;
}
