import { CRITERION_ID } from "../../formats/criterion-ids.ts";

const LEADING_ID = new RegExp(
  `^[\\s*_\`[(]*(${CRITERION_ID.source})[*_\`\\])]*\\s*[:.|–—-]?[*_]*(?:\\s+|$|(?=\\p{L}))`,
  "u",
);
const SENTENCE_ABOUT_ID = new RegExp(`^${CRITERION_ID.source} +\\p{Ll}`, "u");

/** The id with which a text begins. In prose, "AC-2 was dropped" is only a sentence about one. */
export function labelOf(text: string, isProse = false): string | undefined {
  return isProse && SENTENCE_ABOUT_ID.test(text) ? undefined : LEADING_ID.exec(text)?.[1];
}

/** The text after the id. Where bold type ran from the id into the text, its closing mark goes too. */
export function withoutLabel(text: string): string {
  const rest = text.replace(LEADING_ID, "");
  return rest.split("**").length % 2 === 0 && text.startsWith("**") ? rest.replace("**", "") : rest;
}

/** Whether a text opens a scenario, as "Scenario: An empty cart" does. */
export function opensScenario(text: string): boolean {
  return /^[*_]*Scenario(?: Outline| \d+)?[*_]*\s*[:.–—-]/i.test(text);
}

/** Whether a list item is a further step of the scenario that `before` begins, as THEN is after WHEN. */
export function continuesScenario(before: string, item: string): boolean {
  if (/^[*_]*(then|and|but)(?![a-z])/i.test(item)) return /^[*_]*(given|when|if)(?![a-z])/i.test(withoutLabel(before));
  return /^[*_]*when(?![a-z])/i.test(item) && /^[*_]*given(?![a-z])(?!.*\bthen\b)/i.test(withoutLabel(before));
}
