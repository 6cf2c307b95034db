import path from "node:path";
import { findCriterionIds } from "../formats/criterion-ids.ts";
import type { Links } from "../formats/schemas/round.ts";
import { unique } from "../support/collections.ts";
import { countLines } from "../support/text-file.ts";
import { type Document, generatedDocument, isNamedFile } from "./documents.ts";
import builtInCriteria from "./texts/built-in-criteria.md?raw";
import builtInRules from "./texts/built-in-rules.md?raw";

// A minor defect that links to nothing becomes a note. These two documents give every real bug something to link to.
export const BUILT_IN_CRITERIA = generatedDocument("spar-criteria.md", builtInCriteria);
export const BUILT_IN_RULES = generatedDocument("spar-rules.md", builtInRules);

export function withBuiltInCriteria(criteria: readonly Document[]): Document[] {
  return criterionIdsOf(criteria).length > 0 ? [...criteria] : [...criteria, BUILT_IN_CRITERIA];
}

/** What findings may link to. It is recorded, so that a late answer is judged by the documents as they were. */
export function linkTargets(criteria: readonly Document[], rules: readonly Document[]): Links {
  return {
    criteria_ids: criterionIdsOf(criteria),
    rules: rules.map((rule) => ({
      names: isNamedFile(rule) ? [rule.name, rule.source] : [rule.name],
      file_name: path.basename(rule.name),
      lines: countLines(Buffer.from(rule.text)),
    })),
  };
}

function criterionIdsOf(criteria: readonly Document[]): string[] {
  return unique(criteria.flatMap(({ text }) => findCriterionIds(text)));
}
