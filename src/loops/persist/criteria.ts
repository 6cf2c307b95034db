import { nextCriterionId } from "../../formats/criterion-ids.ts";
import type { Criterion, PersistState } from "../../formats/schemas/persist.ts";
import { fenced, oneLine } from "../../support/safe-text.ts";

/** The name of the frozen criteria in packets, and their file in the series. */
export const CRITERIA_FILE = "persist-criteria.md";

/** Gives each text the next free id. */
export function numberCriteria(texts: readonly string[], existing: readonly Criterion[] = []): Criterion[] {
  const all = [...existing];
  for (const text of texts) all.push(newCriterion(nextCriterionId(all.map(({ id }) => id)), text));
  return all.slice(existing.length);
}

/** The frozen criteria as implementer and verifiers read them. */
export function renderCriteria({ goal, criteria, source }: PersistState): string {
  const blocks = [
    "# Acceptance criteria",
    goal && `The goal: ${oneLine(goal)}`,
    criteria.map(({ id, text }) => `- ${id}: ${text}`).join("\n"),
    source && `They come from this document. Where it differs, the list holds.\n\n${fenced(source.text, "markdown")}`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function newCriterion(id: string, text: string): Criterion {
  return { id, text: oneLine(text), met: false, votes: [] };
}
