export type JsonObject = Record<string, unknown>;

/** The parsed value, or undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function isPlainObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** A copy in which each text is changed. `owner` is the nearest object around the text, and `key` its key there. */
export function mapTexts<T>(value: T, change: (text: string, key: string, owner: JsonObject) => string): T {
  function visit(item: unknown, key: string, owner: JsonObject): unknown {
    if (Array.isArray(item)) return item.map((each) => visit(each, key, owner));
    if (isPlainObject(item))
      return Object.fromEntries(Object.entries(item).map(([name, each]) => [name, visit(each, name, item)]));
    return typeof item === "string" ? change(item, key, owner) : item;
  }
  return visit(value, "", {}) as T;
}

// These read other programs' JSON, whose shape can change under us: a value of the wrong type reads as empty.

export function asObject(value: unknown): JsonObject {
  return isPlainObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function asNumber(value: unknown): number {
  return typeof value === "number" && Number.isFinite(value) ? value : 0;
}
