import type { KeyPath } from "../../formats/format.ts";
import { isPlainObject } from "../../support/json.ts";
import { isBlank } from "../../support/wording.ts";

const NAMES_FINDINGS = /finding|defect|issue|bug|problem|vulnerab|concern|blocker|question/i;
// As the name of a single text, such a word is mostly a rating: "risk": "low".
const NAMES_LIST_OF_FINDINGS = /error|violation|risk|security|flaw|fault|fail|weakness|warning|regression|critical/i;
const FINDING_KEY = /"(claim|failure_scenario|proposed_class|location)":/i;

/** An answer is refused for a key that may hold findings which are nowhere else. Other words are shown by the gate. */
export function judgeUnknownKey(key: string, value: unknown, parent: KeyPath): "refuse" | "show" | "drop" {
  if (!hasContent(value)) return "drop";
  if (FINDING_KEY.test(JSON.stringify(value))) return "refuse";
  // Inside a finding, a key says more about that one.
  if (parent[0] === "findings") return NAMES_FINDINGS.test(key) ? "show" : "drop";
  return mayHoldFindings(key, value) ? "refuse" : "show";
}

function mayHoldFindings(key: string, value: unknown): boolean {
  if (!hasContent(value)) return false;
  if (NAMES_FINDINGS.test(key) || (typeof value === "object" && NAMES_LIST_OF_FINDINGS.test(key))) return true;
  if (Array.isArray(value)) return value.some((item) => typeof item === "object" && hasContent(item));
  return isPlainObject(value) && Object.entries(value).some((entry) => mayHoldFindings(...entry));
}

function hasContent(value: unknown): boolean {
  if (typeof value === "string") return !isBlank(value);
  return Object.values(value ?? {}).some((item) => typeof item === "number" || item === true || hasContent(item));
}
