import { UNREAD_WARNING } from "../../formats/vocabulary.ts";
import { isOneOf, unique } from "../../support/collections.ts";
import { asText } from "../../support/json.ts";
import { isBlank, truncate } from "../../support/wording.ts";
import { findJsonObjects } from "./find-json.ts";
import { fold } from "./interpret.ts";

const MAX_LISTED = 20;

/** Warnings that name the defects and questions of an answer that does not count, as a rerun may not find them again. */
export function describeDiscardedFindings(answer: string): string[] {
  const found = findJsonObjects(answer);
  // Of a result that cannot be read whole, the findings are found as objects of their own.
  const findings = unique("problem" in found ? [] : found.objects.flatMap(({ object }) => findClaims(object)));
  const more = findings.length > MAX_LISTED ? [`${findings.length - MAX_LISTED} more findings`] : [];
  return [...findings.slice(0, MAX_LISTED), ...more].map(
    (text) => `${UNREAD_WARNING}an attempt that was discarded reported ${text}`,
  );
}

/** At any depth, because a finding in the wrong place may be why the answer was discarded. */
function findClaims(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const textOf = (name: string) => asText(Object.entries(value).find(([key]) => fold(key) === fold(name))?.[1]);
  const inner = Object.values(value).flatMap(findClaims);
  if (isBlank(textOf("claim")) || isOneOf(["note", "hardening"], fold(textOf("proposed_class")))) return inner;
  return [truncate(`at ${textOf("location") || "no place"}: ${textOf("claim")}`, 2000), ...inner];
}
