import { findCriterionIds, nextCriterionId } from "../../formats/criterion-ids.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { labelOf, opensScenario, withoutLabel } from "./labels.ts";
import { isCode, type Passage, readOutline, textOf } from "./outline.ts";
import { listsAllCriteria, listsCriteria, roleUnder, speaksOfCriteria, titleOf } from "./sections.ts";

// The one reader of criteria documents. It loads a Markdown parser, so `spar run` imports it only when it has one.

export interface Spec {
  /** `isNumbered` says that the id is ours, and cannot be found in the document. */
  criteria: { id: string; text: string; isNumbered: boolean }[];
  /** The items and table rows that are no criteria, each with the title of its section, or "". */
  leftOut: { section: string; text: string }[];
  /** The ids that the document names and gives to no criterion, each with the passage that names it, if just one does. */
  mentions: Map<string, string | undefined>;
}

/** A passage that may be a criterion, with the titles above it. */
interface SpecEntry {
  kind: Passage["kind"] | "scenario" | "title";
  id?: string;
  text: string;
  titles: string[];
}

export function readSpec(document: string): Spec {
  const outline = readOutline(document);
  const entries = outline.flatMap((passage) => entriesOf(passage, []));
  const [first, second] = outline.filter(({ kind }) => kind === "heading").map(titleOf);
  const chosen = choose(entries, second === undefined ? first : undefined);
  const criteria = identify(chosen);
  const rest = entries.filter((entry) => !chosen.includes(entry));
  const leftOut = rest.filter(({ kind, id }) => id || (kind !== "prose" && kind !== "heading"));
  const isDefined = (id: string) => criteria.some((each) => each.id === id && !each.isNumbered);
  const mentioned = unique(findCriterionIds(document)).filter((id) => !isDefined(id));
  return {
    criteria,
    leftOut: leftOut.map(({ titles, text }) => ({ section: titles.at(-1) ?? "", text })),
    mentions: new Map(mentioned.map((id) => [id, findOnlyMention(entries, id)])),
  };
}

function entriesOf(passage: Passage, titles: string[]): SpecEntry[] {
  const { kind, text, children } = passage;
  const id = labelOf(text, kind === "prose");
  const title = titleOf(passage);
  const below = (some: readonly Passage[]) =>
    some.flatMap((child) => entriesOf(child, title === undefined ? titles : [...titles, title]));
  const { own, others } = splitOffOthers(passage);
  if (id) {
    const [said, parts] = [withoutLabel(textOf(own)), below(others)];
    return said === "" && parts.length > 0 ? parts : [{ kind, id, text: said, titles }, ...parts];
  }
  if ((opensScenario(text) && (kind === "item" || others.length === 0)) || isRequirementWithoutScenario(passage))
    return [{ kind: "scenario", text: textOf(own), titles }, ...below(others)];
  if (kind !== "item") return [...(isCode(passage) ? [] : [{ kind, text, titles }]), ...below(children)];
  if (title && (others.length > 0 || isSectionTitle(title)))
    return [{ kind: "title", text, titles }, ...below(children)];
  return [{ kind, text: textOf(own), titles }, ...below(others)];
}

/** What stands under a criterion belongs to it, unless that has an id too, or is a section of other things. */
function splitOffOthers(passage: Passage): { own: Passage; others: Passage[] } {
  const kept = passage.children.filter((child) => !isOther(child)).map(splitOffOthers);
  const others = passage.children.flatMap((child) => (isOther(child) ? child : splitOffOthers(child).others));
  return { own: { ...passage, children: kept.map(({ own }) => own) }, others };
}

function isOther(child: Passage): boolean {
  const title = titleOf(child) ?? "";
  const role = roleUnder([title]);
  if (labelOf(child.text, child.kind === "prose") || role === "excluded") return true;
  const isListOfCriteria = listsCriteria([title]) && hasList(child);
  return child.kind === "heading" && (role === "aside" || isListOfCriteria);
}

function hasList({ children }: Passage): boolean {
  return children.some((child) => child.kind === "item" || hasList(child));
}

/** In OpenSpec's layout, a requirement's scenarios are its criteria. */
function isRequirementWithoutScenario({ kind, text, children }: Passage): boolean {
  const isProse = (child: Passage) =>
    child.kind === "prose" && child.children.length === 0 && !opensScenario(child.text);
  return kind === "heading" && /^Requirement:/.test(text) && children.every(isProse);
}

/** "- Out of scope:" opens a section, while "- Requirements:" is an item like those beside it. */
function isSectionTitle(title: string): boolean {
  const role = roleUnder([title]);
  const opensSection = role === "criteria" ? !/requirements/i.test(title) : role !== undefined;
  return opensSection && title.split(" ").length <= 3;
}

/** What has an id, is a scenario, or is listed as a criterion. A document with none of the kind is just a list. */
function choose(entries: readonly SpecEntry[], documentTitle: string | undefined): SpecEntry[] {
  // A document that is called "Requirements" has other sections too.
  const sectionsOf = (titles: string[]) => titles.slice(titles[0] === documentTitle ? 1 : 0);
  const hasIds = entries.some(({ id, titles }) => id && roleUnder(titles) !== "excluded");
  const hasSection = entries.some(
    ({ kind, titles }) => (kind === "item" || kind === "scenario") && listsAllCriteria(sectionsOf(titles)),
  );
  return entries.filter(({ id, kind, text, titles }) => {
    const role = roleUnder(titles);
    if (id) return role !== "excluded";
    if (role === "excluded" || role === "aside") return false;
    if (kind !== "item") return kind === "scenario";
    if (!hasIds && !hasSection) return true;
    // spec-kit lists its edge cases as questions.
    if (text.endsWith("?") && /edge cases/i.test(titles.at(-1) ?? "")) return false;
    const above = titles.length > 1 ? sectionsOf(titles) : titles;
    return listsCriteria(above) || (!hasIds && above.some(speaksOfCriteria));
  });
}

function identify(chosen: readonly SpecEntry[]): Spec["criteria"] {
  const named = chosen.map(({ id, text }) => id ?? findCriterionIds(text)[0]);
  const isEachNamed = !named.includes(undefined) && unique(named).length === named.length;
  const taken = chosen.flatMap(({ id }) => id ?? []);
  const all = chosen.map(({ id: label, text, titles }, index) => {
    const own = isEachNamed ? named[index] : label;
    const id = own ?? newId(titles, taken);
    taken.push(id);
    return { id, text, isNumbered: own === undefined };
  });
  // An id that comes again, as in a table of tests, says more about the same criterion.
  return [...groupBy(all, ({ id }) => id).values()].map((parts) => ({
    ...parts[0],
    text: parts.map(({ text }) => text).join(" "),
  }));
}

/** Kiro's tasks cite the second criterion of "Requirement 1" as 1.2. */
function newId(titles: readonly string[], taken: readonly string[]): string {
  const requirement = titles.flatMap((title) => /^Requirement (\d+)\b/.exec(title)?.[1] ?? []).at(-1);
  if (!requirement) return nextCriterionId(taken);
  for (let number = 1; ; number++)
    if (!taken.includes(`AC-${requirement}.${number}`)) return `AC-${requirement}.${number}`;
}

function findOnlyMention(entries: readonly SpecEntry[], id: string): string | undefined {
  const [only, second] = entries.filter(({ text }) => findCriterionIds(text).includes(id));
  return second || only?.id ? undefined : only?.text;
}
