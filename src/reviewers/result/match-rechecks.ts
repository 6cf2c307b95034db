import type { Recheck } from "../../formats/schemas/result.ts";
import { uniqueBy } from "../../support/collections.ts";
import { quote } from "../../support/wording.ts";

const CAUTION: Recheck["verdict"][] = ["present", "unknown", "mistaken", "fixed"];

/** Spells each recheck's finding as it was asked about, and keeps one for each. */
export function matchRechecks(
  given: readonly Recheck[],
  asked: readonly string[],
): { rechecks: Recheck[]; warnings: string[] } | { problem: string } {
  const matched = given.map((recheck) => ({ recheck, finding: findMeant(recheck.finding, asked) }));
  const strays = matched.filter(({ finding }) => finding === undefined).map(({ recheck }) => recheck);
  const describe = ({ finding }: Recheck) => `rechecks names ${quote(finding)}, which was not asked about`;
  // Leaving this one out would lose a defect.
  const present = strays.find(({ verdict }) => verdict === "present");
  if (present) return { problem: describe(present) };
  const rechecks = matched.flatMap(({ recheck, finding }) => (finding === undefined ? [] : { ...recheck, finding }));
  return { rechecks: mostCautious(rechecks), warnings: strays.slice(0, 1).map(describe) };
}

/** Where a review speaks of a finding twice, the verdict that closes least counts. */
export function mostCautious(rechecks: readonly Recheck[]): Recheck[] {
  const sorted = rechecks.toSorted((a, b) => CAUTION.indexOf(a.verdict) - CAUTION.indexOf(b.verdict));
  return uniqueBy(sorted, ({ finding }) => finding);
}

/** The round may be left out, or set off with a space, as long as only one finding fits. */
function findMeant(written: string, asked: readonly string[]): string | undefined {
  const fold = (text: string) =>
    `/${text
      .trim()
      .replaceAll("`", "")
      .replace(/[\s:]+/g, "/")
      .toLowerCase()}`;
  const fitting = asked.filter((reference) => fold(reference).endsWith(fold(written)));
  return fitting.length === 1 ? fitting[0] : undefined;
}
