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

/** The documents with the ids that findings may link to. If they have none, the built-in criteria are added. */
export async function withBuiltInCriteria(
  criteria: readonly Document[],
): Promise<{ criteria: Document[]; ids: string[] }> {
  const ids = unique((await Promise.all(criteria.map(criterionIdsOf))).flat());
  if (ids.length > 0) return { criteria: [...criteria], ids };
  return { criteria: [...criteria, BUILT_IN_CRITERIA], ids: findCriterionIds(BUILT_IN_CRITERIA.text) };
}

/** What findings may link to. It is recorded, so that a late answer is judged by the documents as they were. */
export function linkTargets(criterionIds: string[], rules: readonly Document[]): Links {
  return {
    criteria_ids: criterionIds,
    rules: rules.map((rule) => ({
      names: isNamedFile(rule) ? [rule.name, rule.source] : [rule.name],
      file_name: path.basename(rule.name),
      lines: countLines(Buffer.from(rule.text)),
    })),
  };
}

/** The ids that reviewers can see in a document. An `AC-n` counts wherever it stands, as it did in 0.1.0. */
async function criterionIdsOf({ text }: Document): Promise<string[]> {
  const { readSpec } = await import("./spec/read-spec.ts");
  const { criteria, mentions } = readSpec(text);
  const written = criteria.flatMap(({ id, isNumbered }) => (isNumbered ? [] : id));
  return [...written, ...[...mentions.keys()].filter((id) => id.startsWith("AC-"))];
}
