import type { Finding } from "../formats/schemas/findings.ts";
import { CLASSES, isBlockingClass } from "../formats/vocabulary.ts";
import { groupBy, unique } from "../support/collections.ts";
import { groupFindings } from "./grouping/group-findings.ts";
import { placeOf } from "./reference.ts";
import { compareSeverity } from "./severity.ts";

type Member = Pick<Finding, "id" | "group" | "reviewer" | "class" | "severity">;

/** Findings of one round that seem to describe one bug. */
export interface FindingGroup<T extends Member = Finding> {
  id: string;
  /** The worst first. */
  members: [T, ...T[]];
  reviewers: string[];
}

export function assignGroups(findings: readonly Finding[]): Finding[] {
  const groups = groupFindings(
    findings.map(({ id, reviewer, part, path, location, location_unreadable, claim, failure_scenario }) => ({
      id,
      reviewer,
      part,
      path,
      claim,
      lines: location_unreadable ? undefined : placeOf(location).lines,
      detail: failure_scenario,
    })),
  );
  return findings.map((finding, index) => ({ ...finding, group: groups[index] }));
}

/** The worst first, then the most agreed. Agreement only ranks: every finding is in some group. */
export function listGroups<T extends Member>(findings: readonly T[]): FindingGroup<T>[] {
  const byClass = (a: T, b: T) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class);
  return [...groupBy(findings, groupIdOf)]
    .map(([id, members]) => ({
      id,
      members: members.sort((a, b) => compareHarm(a, b) || byClass(a, b)),
      reviewers: unique(members.map(({ reviewer }) => reviewer)),
    }))
    .sort(
      (a, b) =>
        compareHarm(a.members[0], b.members[0]) ||
        b.reviewers.length - a.reviewers.length ||
        byClass(a.members[0], b.members[0]),
    );
}

/** Sorts defects and questions before the rest, and each part by severity. */
export function compareHarm(a: Pick<Finding, "class" | "severity">, b: Pick<Finding, "class" | "severity">): number {
  return Number(isBlockingClass(b.class)) - Number(isBlockingClass(a.class)) || compareSeverity(a, b);
}

export function groupIdOf({ id, group }: Pick<Finding, "id" | "group">): string {
  return group ?? id;
}
