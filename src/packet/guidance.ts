import type { Policy } from "../formats/schemas/config.ts";
import { digestOf } from "../support/hash.ts";
import type { Document } from "./documents.ts";
import { findRules } from "./find-rules.ts";
import { findLessons } from "./lessons.ts";
import type { TreeFiles } from "./tree-files.ts";

/** What a project has written down for its reviews. */
export interface FoundGuidance {
  rules: Document[];
  lessons: string[];
  /** A phrase for each file that cannot be shown, with the reason. */
  leftOut: string[];
}

/** The rule files and the lessons of a tree that bear on the changed paths. */
export async function findGuidance(
  files: TreeFiles,
  changedPaths: readonly string[],
  policy: Pick<Policy, "find_rules">,
): Promise<FoundGuidance> {
  const [found, { lessons, leftOut }] = await Promise.all([
    policy.find_rules === false ? { documents: [], leftOut: [] } : findRules(files, changedPaths),
    findLessons(files, changedPaths),
  ]);
  return { rules: found.documents, lessons, leftOut: [...found.leftOut, ...leftOut] };
}

export function digestGuidance({ rules, lessons }: FoundGuidance): string {
  return digestOf([rules.map(({ name, sha256 }) => [name, sha256]), lessons]);
}

export function describeLeftOutGuidance(leftOut: readonly string[]): string {
  return `The reviewers do not get ${leftOut.join("; ")}.`;
}
