import { type Content, html, type Markup } from "./markup.ts";

const ITEMS_IN_VIEW = 4;

/** A list whose items beyond the first few are a click away. */
export function foldedList(items: readonly Content[]): Markup {
  const list = (some: readonly Content[]) =>
    some.length > 0 && html`<ul>${some.map((item) => html`<li>${item}</li>`)}</ul>`;
  const rest = items.length > ITEMS_IN_VIEW + 1 ? items.slice(ITEMS_IN_VIEW) : [];
  return html`${list(items.slice(0, items.length - rest.length))}
    ${rest.length > 0 && html`<details class="output"><summary>${rest.length} more</summary>${list(rest)}</details>`}`;
}
