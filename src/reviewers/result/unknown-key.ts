import type { KeyPath } from "../../formats/format.ts";
import { asArray, asObject } from "../../support/json.ts";
import { isBlank } from "../../support/wording.ts";

const NAMES_FINDINGS = /finding|defect|issue|bug|problem|vulnerab|concern|blocker|question/i;
// As the name of a single text, such a word is mostly a rating: "risk": "low".
const NAMES_LIST_OF_FINDINGS = /error|violation|risk|security|flaw|fault|fail|weakness|warning|regression|critical/i;
const FINDING_KEY = /"(claim|failure_scenario|proposed_class|location)":/i;
const DESCRIBES_FINDING = /^(description|severity|message|title|line)$/i;
const SAYS_NONE = new RegExp(`^(none|nothing|n/a|no (${NAMES_FINDINGS.source})\\w*)( found)?\\.?$`, "i");

/** An answer is refused for a key that may hold findings which are nowhere else. Other words are shown by the gate. */
export function judgeUnknownKey(key: string, value: unknown, parent: KeyPath): "refuse" | "show" | "drop" {
  if (!hasContent(value)) return "drop";
  if (FINDING_KEY.test(JSON.stringify(value))) return "refuse";
  const isSuspect = mayHoldFindings(key, value);
  if (parent[0] !== "findings") return isSuspect ? "refuse" : "show";
  // Inside a finding, a key mostly says more about that one, and a single word is only a label.
  return isSuspect || /\s/.test(JSON.stringify(value)) ? "show" : "drop";
}

function mayHoldFindings(key: string, value: unknown): boolean {
  if (!hasContent(value) || [value].flat().every((item) => typeof item === "string" && SAYS_NONE.test(item)))
    return false;
  if (NAMES_FINDINGS.test(key) || (typeof value === "object" && NAMES_LIST_OF_FINDINGS.test(key))) return true;
  if (typeof value !== "object") return false;
  const keysOfItems = asArray(value).flatMap((item) => Object.keys(asObject(item)));
  return (
    keysOfItems.some((each) => DESCRIBES_FINDING.test(each)) ||
    Object.entries(value ?? {}).some((entry) => mayHoldFindings(...entry))
  );
}

function hasContent(value: unknown): boolean {
  if (typeof value === "string") return !isBlank(value);
  return Object.values(value ?? {}).some((item) => typeof item === "number" || item === true || hasContent(item));
}
