import { stripVTControlCharacters } from "node:util";
import { readCheckbox } from "../../../support/checkbox.ts";
import type { Host } from "../../../support/host.ts";
import { readMarkdown } from "../../../support/read-markdown.ts";
import { readOptionalNote } from "../notes.ts";
import type { StateFolder } from "../state/folder.ts";

export const START_MARK = "← suggested start";

// Clear of the ids of the built-in criteria, and of those that a plan is likely to use for itself.
const FIRST_CRITERION = 101;
const LABEL = ".jarvis/checklist.md";
// Any other mark, such as "[~]", is an open item: dropping it could make an unfinished plan look done.
const TICKS = ["x", "✓", "✔", "✅"];

export interface ChecklistItem {
  text: string;
  ticked: boolean;
  isStart: boolean;
}

export type Checklist = readonly ChecklistItem[];

/** Empty if there is no checklist. One that cannot be read must not stop the reviews, so that is only a notice. */
export async function readChecklist(state: StateFolder, host: Host): Promise<ChecklistItem[]> {
  const file = await readOptionalNote(state.root, LABEL, host, "Plan mode is off until that is put right.");
  const items = parseChecklist(file?.text ?? "");
  if (file && items.length === 0) host.notify(`${LABEL} has no "- [ ] item" lines, so plan mode is off.`);
  return items;
}

export function parseChecklist(markdown: string): ChecklistItem[] {
  return readMarkdown(stripVTControlCharacters(markdown), { hidesTrailingComments: true }).flatMap((line) => {
    const item = line.kind !== "code" && readCheckbox(line.text.replace(/<!--.*?-->/g, "").replace(/^[\s>]*/, ""));
    if (!item) return [];
    const text = item.rest.replace(START_MARK, "").replace(/\\([!-/:-@[-`{-~])/g, "$1");
    return [{ text: text.trim(), ticked: TICKS.includes(item.mark), isStart: item.rest.includes(START_MARK) }];
  });
}

export function nextOpenItem(items: Checklist): ChecklistItem | undefined {
  const open = items.filter(({ ticked }) => !ticked);
  return open.find(({ isStart }) => isStart) ?? open[0];
}

export function countTicked(items: Checklist): number {
  return items.filter(({ ticked }) => ticked).length;
}

export function criterionIdOf(index: number): string {
  return `AC-${FIRST_CRITERION + index}`;
}
