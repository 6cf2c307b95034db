import { diffWordsWithSpace } from "diff";
import type { ExcerptLine, ReportGroup } from "../../formats/schemas/report.ts";
import { DIFF_SIGNS } from "../excerpt.ts";
import { describeCut } from "../phrases.ts";
import { type Content, html, type Markup } from "./markup.ts";

// Lines that differ in more words than this are not versions of each other.
const MAX_WORD_EDITS = 16;

export function renderDiff(group: ReportGroup): Markup {
  const { excerpt, no_excerpt: why } = group;
  const cut = describeCut(group);
  if (excerpt.length === 0) return html`<p class="no-code">${why}</p>`;
  const rows = excerpt.map(
    (line, index) => html`<tr class="${line.kind}${line.cited && " cited"}">
      <td class="number base">${line.base}</td><td class="number head">${line.head}</td>
      <td class="sign">${DIFF_SIGNS[line.kind]}</td><td class="text">${markWords(line, counterpart(excerpt, index))}</td>
    </tr>`,
  );
  return html`<div class="diff"><table aria-label="The code">${rows}</table>${cut && html`<p class="cut">${cut}</p>`}</div>`;
}

/** The nth added line of an edit is taken to replace its nth removed one. */
function counterpart(lines: readonly ExcerptLine[], index: number): ExcerptLine | undefined {
  const isContext = (line: ExcerptLine) => line.kind === "context";
  const start = lines.slice(0, index + 1).findLastIndex(isContext) + 1;
  const length = lines.slice(start).findIndex(isContext);
  const edit = lines.slice(start, length === -1 ? undefined : start + length);
  const removed = edit.filter(({ kind }) => kind === "removed");
  if (lines[index]?.kind === "removed") return edit[index - start + removed.length];
  return lines[index]?.kind === "added" ? removed[index - start - removed.length] : undefined;
}

function markWords(line: ExcerptLine, other: ExcerptLine | undefined): Content {
  const parts = other && diffWordsWithSpace(other.text, line.text, { maxEditLength: MAX_WORD_EDITS });
  const own = parts?.filter(({ removed }) => !removed) ?? [];
  const shared = own.map(({ added, value }) => (added ? "" : value.trim())).join("");
  if (shared.length < line.text.trim().length / 3) return line.text;
  return own.length > 0 ? own.map(({ added, value }) => (added ? html`<mark>${value}</mark>` : value)) : line.text;
}
