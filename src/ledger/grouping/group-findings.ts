import { compareText, groupBy } from "../../support/collections.ts";
import { clusterProfiles } from "./clusters.ts";
import { buildProfiles, type Groupable } from "./profiles.ts";

/** The least similarity of a group. `npm run bench -- grouping` shows how it holds on projects left out. */
const THRESHOLD = 0.14;

/**
 * For each finding, in order, the id of its group's first member (its own id if alone). Findings become weighted sets
 * of word stems, are compared by cosine and by place, and are joined by average similarity. Terse duplicates can be
 * missed and two bugs on one line can merge, so a group changes no class and closes nothing.
 */
export function groupFindings(findings: readonly Groupable[]): string[] {
  return groupAtThreshold(findings, THRESHOLD);
}

/** The same at any threshold, for validating the choice of it. */
export function groupAtThreshold(findings: readonly Groupable[], threshold: number): string[] {
  // Sorting puts likely duplicates close together, and keeps the order of arrival from deciding ties.
  const clusters = clusterProfiles(buildProfiles(findings.toSorted(compareFindings)), threshold);
  const clusterOf = new Map(clusters.flatMap((members) => members.map(({ finding }) => [finding, members])));
  const groups = groupBy(findings, (finding) => clusterOf.get(finding));
  return findings.map((finding) => groups.get(clusterOf.get(finding))?.[0].id ?? finding.id);
}

function compareFindings(a: Groupable, b: Groupable): number {
  return (
    compareText(a.path, b.path) ||
    (a.lines?.from ?? 0) - (b.lines?.from ?? 0) ||
    compareText(a.claim, b.claim) ||
    compareText(a.id, b.id)
  );
}
