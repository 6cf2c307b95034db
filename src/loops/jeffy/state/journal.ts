import { oneLine } from "../../../support/safe-text.ts";
import { truncate } from "../../../support/wording.ts";
import { appendLines, splitLines } from "./markdown.ts";

const MAX_LINES = 500;
const KEPT_ENTRIES = 10;
const MAX_FIELD = 1000;

export interface Entry {
  /** A task's id, or a word such as AUDIT. */
  item: string;
  /** `blocked` is also that of a failed attempt, and of a run that stops short. */
  status: "done" | "blocked" | "audit" | "converged" | "hunted" | "salvage" | "rotation";
  task: string;
  changed?: string;
  /** The entry is part of that commit, so it names it by its subject and its parent. */
  checkpoint?: string;
  verification?: string;
  learnings?: string;
  next?: string;
}

export interface Stamp {
  /** Such as `iter 3/10`. */
  position: string;
  runId: string;
  date: string;
}

export function appendEntry(journal: string, { position, runId, date }: Stamp, entry: Entry): string {
  const field = (name: string, text = "") => `${name}: ${truncate(oneLine(text), MAX_FIELD) || "none"}`;
  return appendLines(journal, [
    "",
    `## ${[position, runId, date, entry.item, entry.status].join(" | ")}`,
    "",
    field("Task", entry.task),
    field("Changed", entry.changed),
    field("Checkpoint", entry.checkpoint),
    field("Verification", entry.verification),
    field("Learnings", entry.learnings),
    field("Next", entry.next),
  ]);
}

export function hasAudit(journal: string): boolean {
  return /^## iter .*\| AUDIT \| audit\s*$/m.test(journal);
}

/** Undefined while the journal is short enough. Write the archive first: a repeated rotation adds nothing twice. */
export function rotate(
  journal: string,
  archive: string,
): { journal: string; archive: string; moved: number } | undefined {
  const lines = splitLines(journal);
  const starts = lines.flatMap((line, index) => (line.startsWith("## iter ") ? [index] : []));
  const moved = starts.length - KEPT_ENTRIES;
  if (lines.length <= MAX_LINES || moved <= 0) return undefined;
  const old = starts.slice(0, moved).map((start, at) => lines.slice(start, starts[at + 1]).join(""));
  const archived = old.findLastIndex((_, at) => archive.endsWith(old.slice(0, at + 1).join(""))) + 1;
  return {
    journal: [...lines.slice(0, starts[0]), ...lines.slice(starts[moved])].join(""),
    archive: appendLines(archive, []) + old.slice(archived).join(""),
    moved,
  };
}
