/** The prefixes are listed, because `UTF-8`, `ADR-7` and a ticket's number have the same form. */
export const CRITERION_ID = /(?<![A-Za-z0-9])(?:AC|FR|NFR|SC|REQ)-\d+(?:\.\d+)*[a-z]?(?![A-Za-z0-9])/;

/** Every id such as `AC-1`, `AC-2a`, `AC-1.1` or `FR-001` that no ASCII letter or digit touches. */
export function findCriterionIds(text: string): string[] {
  return text.match(new RegExp(CRITERION_ID, "g")) ?? [];
}

/** Whether the ids are the same, or one names a part of the other. Rounds of 0.1.0 know `AC-1.2` as `AC-1`. */
export function namesSameCriterion(a: string, b: string): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}

/** The `AC-n` that follows all of these ids. */
export function nextCriterionId(taken: readonly string[]): string {
  return `AC-${Math.max(0, ...taken.map((id) => Number(/^AC-(\d+)/.exec(id)?.[1] ?? 0))) + 1}`;
}
