import { isOneOf } from "../../support/collections.ts";
import type { Passage } from "./outline.ts";

/** What a section holds: work that is not to be done, things to know, the criteria, or those of one feature. */
export type SectionRole = "excluded" | "aside" | "criteria" | "some-criteria";

// These match whole titles, because "Background jobs" and "Password requirements" are features.
const ROLES: [SectionRole, RegExp][] = [
  ["excluded", /^(out of scope\b.*|not in scope|non ?goals?|future work|removed requirements)$/],
  ["aside", /^(background|context|problem statement|introduction|motivation|why|rationale|impact|risks)$/],
  ["aside", /^(glossary|key entities|assumptions|dependencies|references|links|notes|clarifications|open questions)$/],
  ["aside", /^((considered |other )?(options|alternatives)( considered)?|option \w\b.*|pros and cons\b.*)$/],
  ["aside", /^(status|decision drivers|(positive |negative )?consequences|more information)$/],
  ["aside", /^(execution flow|quick guidelines|review acceptance checklist|execution status)$/],
  ["criteria", /^(criteria|acceptance|definition of done)$/],
  ["criteria", /^((user|general|overall) )?(acceptance|success) (criteria|scenarios|tests)\b.*$/],
  ["criteria", /^((functional |added |modified )?requirements|user scenarios testing)$/],
];
// A longer one is a sentence that only mentions them.
const FEATURE_CRITERIA = /^(\S+ ){1,3}acceptance criteria$/;

/** The title that a passage gives to what stands under it. Beside a heading, that is a line such as "Out of scope:". */
export function titleOf({ kind, text, children }: Passage): string | undefined {
  const isTitle = kind === "heading" || (children.length > 0 && /:[*_]*$|^\*\*.*\*\*$/.test(text));
  return isTitle ? text.replace(/[*_`]|:[*_]*$/g, "").trim() : undefined;
}

/** The role of the innermost title that has one. Nothing inside an excluded section counts again. */
export function roleUnder(titles: readonly string[]): SectionRole | undefined {
  const roles = titles.map(roleOf);
  return roles.includes("excluded") ? "excluded" : roles.findLast((role) => role !== undefined);
}

/** Whether what stands under these titles is listed as a criterion. */
export function listsCriteria(titles: readonly string[]): boolean {
  return isOneOf(["criteria", "some-criteria"], roleUnder(titles));
}

/** Whether these titles also say that the document's other lists hold no criteria. */
export function listsAllCriteria(titles: readonly string[]): boolean {
  return listsCriteria(titles) && titles.some((title) => roleOf(title) === "criteria");
}

/** Such as "Security requirements", which may hold criteria, but hardly all of them. */
export function speaksOfCriteria(title: string): boolean {
  return /\b(criteria|acceptance|requirements?|scenarios|definition of done)\b/.test(wordsOf(title));
}

/** Whether a line is a known title and nothing else. One that begins with a small letter ends a wrapped sentence. */
export function isTitleLine(line: string): boolean {
  return /^[\s*_]*\p{Lu}.*(:[*_]*|\*\*)\s*$/u.test(line) && roleOf(line) !== undefined;
}

/** A title such as "Background and motivation" has the role on which its parts agree. */
function roleOf(title: string): SectionRole | undefined {
  const find = (text: string) => ROLES.find(([, pattern]) => pattern.test(wordsOf(text)))?.[0];
  const [first, ...others] = title.split(/ and |[&/,]/i).map(find);
  const agreed = others.every((role) => role === first) ? first : undefined;
  return find(title) ?? agreed ?? (FEATURE_CRITERIA.test(wordsOf(title)) ? "some-criteria" : undefined);
}

function wordsOf(title: string): string {
  return title
    .toLowerCase()
    .replace(/^[\d.]+|\(.*\)/g, "")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim();
}
