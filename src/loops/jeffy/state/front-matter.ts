import { splitFrontMatter } from "../../../support/front-matter.ts";

// The Stop hook's quick entry imports this file, so it has to stay small.

/** The `key: value` lines of the loop state file. They are no YAML: a focus may hold `: ` or ` #` without quotes. */
export function readFrontMatter(text: string): Map<string, string> {
  const pairs = [...splitFrontMatter(text).header.matchAll(/^(\w+):[ \t]*(.*)$/gm)];
  return new Map(pairs.map(([, key = "", value = ""]) => [key, value.trim().replace(/^"(.*)"$/, "$1")]));
}

export function formatFrontMatter(values: Record<string, string | number | undefined>): string {
  const lines = Object.entries(values).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return `${key}: ${/^".*"$/.test(String(value)) ? `"${value}"` : value}`.trimEnd();
  });
  return `---\n${lines.join("\n")}\n---\n`;
}

/** Changes one value, and keeps the keys and the text that it does not know. */
export function setFrontMatter(text: string, key: string, value: string | number): string {
  const line = new RegExp(`^${key}:.*$`, "m");
  if (line.test(text)) return text.replace(line, () => `${key}: ${value}`);
  return text.replace(/---[ \t]*(\r?\n)/, (opening, ending) => `${opening}${key}: ${value}${ending}`);
}
