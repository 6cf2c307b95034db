import { markdownText } from "./safe-text.ts";

/** The items are plain text. */
export function bulletList(items: readonly string[]): string {
  return items.map((item) => `- ${markdownText(item)}`).join("\n");
}

/** Nothing at all if the body is empty. */
export function section(title: string, body: string, level = 2): string {
  return body && `${"#".repeat(level)} ${title}\n\n${body}`;
}

export function joinBlocks(blocks: readonly string[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
