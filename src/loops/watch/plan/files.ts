import fs from "node:fs";
import type { PlanDraft } from "../../../formats/schemas/watch.ts";
import { ifExists, removeTree, writeFileAtomic } from "../../../support/files.ts";
import { bulletList, joinBlocks, section } from "../../../support/markdown.ts";
import { markdownText } from "../../../support/safe-text.ts";
import type { StateFolder } from "../state/folder.ts";
import { backupOf, prepareStateFolder } from "../state/write.ts";
import { START_MARK } from "./checklist.ts";

const PLAN_KEYS = ["plan", "checklist"] as const;
type PlanTexts = Record<(typeof PLAN_KEYS)[number], string>;

export function renderPlan(draft: PlanDraft): PlanTexts {
  const start = draft.start <= draft.items.length ? draft.start : 1;
  const boxes = draft.items.map(
    (item, index) => `- [ ] ${markdownText(item)}${index + 1 === start ? ` ${START_MARK}` : ""}`,
  );
  const plan = joinBlocks([
    "# Plan",
    section("Goal", markdownText(draft.goal)),
    section("Scope", bulletList(draft.scope) || "The source does not say."),
    section("Approach", bulletList(draft.approach) || "The source does not say."),
    section("Open questions", bulletList(draft.open_questions) || "None."),
  ]);
  return { plan, checklist: joinBlocks(["# Checklist", boxes.join("\n")]) };
}

/** Writes the plan and the checklist. The old ones are kept as `.bak`, because they hold the user's ticks and edits. */
export function writePlan(state: StateFolder, texts: PlanTexts): void {
  prepareStateFolder(state);
  for (const key of PLAN_KEYS) {
    ifExists(() => fs.renameSync(state[key], backupOf(state[key])));
    writeFileAtomic(state[key], texts[key]);
  }
  removeTree(state.drafts);
}

export function hasPlan(state: StateFolder): boolean {
  return PLAN_KEYS.some((key) => fs.existsSync(state[key]));
}
