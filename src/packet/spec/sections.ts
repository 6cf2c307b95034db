import type { Passage } from "./outline.ts";

/** What a section holds: work that is not to be done, things to know, or criteria. */
export type SectionRole = "excluded" | "aside" | "criteria";

// The first two match whole titles, because "Background jobs" is a feature.
const ROLES: [SectionRole, RegExp][] = [
  ["excluded", /^(out of scope\b.*|not in scope|non ?goals?|future work|removed requirements)$/],
  ["aside", /^(background|context( and problem statement)?|introduction|motivation|why|rationale|impact|risks)$/],
  ["aside", /^(glossary|key entities|assumptions|dependencies|references|links|notes|clarifications|open questions)$/],
  ["aside", /^((considered |other )?(options|alternatives)( considered)?|option \w\b.*|pros and cons\b.*)$/],
  ["aside", /^(status|decision drivers|(positive |negative )?consequences|more information)$/],
  ["aside", /^(execution flow|quick guidelines|review acceptance checklist|execution status)$/],
  ["criteria", /\b(criteria|acceptance|requirements?|scenarios|definition of done)\b/],
];

/** The title that a passage gives to what stands under it. Beside a heading, that is a line such as "Out of scope:". */
export function titleOf({ kind, text, children }: Passage): string | undefined {
  const isTitle = kind === "heading" || (children.length > 0 && /:[*_]*$|^\*\*.*\*\*$/.test(text));
  return isTitle ? text.replace(/[*_`]|:[*_]*$/g, "").trim() : undefined;
}

/** The role of the innermost title that has one. Nothing inside an excluded section counts again. */
export function roleUnder(titles: readonly string[]): SectionRole | undefined {
  const roles = titles.map((title) => ROLES.find(([, pattern]) => pattern.test(wordsOf(title)))?.[0]);
  return roles.includes("excluded") ? "excluded" : roles.findLast((role) => role !== undefined);
}

function wordsOf(title: string): string {
  return title
    .toLowerCase()
    .replace(/^[\d.]+|\(.*\)/g, "")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim();
}
