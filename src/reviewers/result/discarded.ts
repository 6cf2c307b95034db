import { UNREAD_WARNING } from "../../formats/vocabulary.ts";
import { isOneOf, unique } from "../../support/collections.ts";
import { asArray, asObject, asText } from "../../support/json.ts";
import { isBlank, truncate } from "../../support/wording.ts";
import { findJsonObjects } from "./find-json.ts";

const MAX_LISTED = 20;

/** Warnings that name the defects and questions of an answer that does not count, as a rerun may not find them again. */
export function describeDiscardedFindings(answer: string): string[] {
  const found = findJsonObjects(answer);
  // Of a result that cannot be read whole, the findings are found as objects of their own.
  const objects =
    "problem" in found ? [] : found.objects.flatMap(({ object }) => [object, ...asArray(object.findings)]);
  const findings = unique(
    objects
      .map(asObject)
      .filter(({ claim, proposed_class }) => !isBlank(asText(claim)) && !isOneOf(["note", "hardening"], proposed_class))
      .map(({ location, claim }) => truncate(`at ${asText(location) || "no place"}: ${asText(claim)}`, 2000)),
  );
  const more = findings.length > MAX_LISTED ? [`${findings.length - MAX_LISTED} more findings`] : [];
  return [...findings.slice(0, MAX_LISTED), ...more].map(
    (text) => `${UNREAD_WARNING}an attempt that was discarded reported ${text}`,
  );
}
