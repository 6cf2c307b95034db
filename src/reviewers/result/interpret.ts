import type { Format, KeyPath } from "../../formats/format.ts";
import { formatKeyPath } from "../../formats/format.ts";
import { UNREAD_WARNING } from "../../formats/vocabulary.ts";
import type { JsonObject } from "../../support/json.ts";
import { asArray, asObject, isPlainObject } from "../../support/json.ts";
import { truncate } from "../../support/wording.ts";
import type { ObjectReading } from "./read-object.ts";
import { judgeUnknownKey } from "./unknown-key.ts";

const MAX_WARNINGS = 5;
const SYNONYMS: Record<string, string> = { true: "yes", false: "no" };

export type Interpreted<T> = { value: T; warnings: string[] } | { problem: string };

/**
 * Reads a model's object for what it plainly means: "High" for "high", false for "no", 1 for "1", a key too many.
 * What could mean two things is left as it is, for the format to refuse.
 */
export function interpret<T>(
  { object, warnings }: Pick<ObjectReading, "object" | "warnings">,
  format: Format<T>,
): Interpreted<T> {
  const slips: string[] = [];
  const unread: string[] = [];
  const onSlip: OnSlip = (keyPath, what, isShown) =>
    (isShown ? unread : slips).push(`${formatKeyPath(keyPath)} ${what}`);
  const checked = format.check(conform(object, format.schema, [], onSlip));
  if ("problem" in checked) return { problem: truncate(checked.problem.message, 300) };
  const more = slips.length > MAX_WARNINGS ? [`and ${slips.length - MAX_WARNINGS} more slips of that kind`] : [];
  return {
    value: checked.value,
    warnings: [
      ...warnings,
      ...unread.map((slip) => UNREAD_WARNING + truncate(slip, 2000)),
      ...slips.slice(0, MAX_WARNINGS).map((slip) => truncate(slip, 300)),
      ...more,
    ],
  };
}

type OnSlip = (keyPath: KeyPath, what: string, isShown?: boolean) => void;

function conform(value: unknown, given: JsonObject, keyPath: KeyPath, onSlip: OnSlip): unknown {
  // The only choice that an answer's schema has is between something and null.
  if (given.anyOf && value === null) return value;
  const schema = asObject(asArray(given.anyOf)[0] ?? given);
  if (schema.type === "object" && isPlainObject(value)) return conformKeys(value, schema, keyPath, onSlip);
  if (schema.type === "array" && Array.isArray(value))
    return value.map((item, index) => conform(item, asObject(schema.items), [...keyPath, index], onSlip));
  const meant = plainMeaning(value, schema) ?? value;
  if (meant !== value) onSlip(keyPath, `${JSON.stringify(value)} was read as ${JSON.stringify(meant)}`);
  return meant;
}

function conformKeys(object: JsonObject, schema: JsonObject, keyPath: KeyPath, onSlip: OnSlip): JsonObject {
  const properties = asObject(schema.properties);
  const kept = new Map<string, unknown>();
  for (const [written, value] of Object.entries(object)) {
    const key = Object.keys(properties).find((known) => known === written || fold(known) === fold(written));
    const isTaken = key !== undefined && key !== written && (Object.hasOwn(object, key) || kept.has(key));
    if (key !== undefined && !isTaken) {
      // Null for an optional key is a way to leave it out.
      if (value === null && !asArray(schema.required).includes(key) && !asObject(properties[key]).anyOf) continue;
      if (key !== written) onSlip([...keyPath, written], `was read as ${key}`);
      kept.set(key, conform(value, asObject(properties[key]), [...keyPath, key], onSlip));
    } else if (isTaken || schema.additionalProperties !== false) kept.set(written, value);
    else {
      const action = judgeUnknownKey(written, value, keyPath);
      if (action === "refuse") kept.set(written, value);
      else
        onSlip(
          [...keyPath, written],
          `is not a known key, and was left out: ${JSON.stringify(value)}`,
          action === "show",
        );
    }
  }
  return Object.fromEntries(kept);
}

function plainMeaning(value: unknown, schema: JsonObject): unknown {
  const word = typeof value === "string" || typeof value === "boolean" ? fold(String(value)) : undefined;
  const is = (choice: unknown) => word !== undefined && [word, SYNONYMS[word]].includes(fold(String(choice)));
  if (schema.enum) return asArray(schema.enum).find(is);
  if (schema.type === "boolean") return is("yes") || (is("no") ? false : undefined);
  if (schema.type !== "string") return undefined;
  if (typeof value === "number" || value === null) return String(value ?? "");
  return Array.isArray(value) && value.every((item) => typeof item === "string") ? value.join("\n") : undefined;
}

export function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}
