import fs from "node:fs";
import path from "node:path";

// The status line imports this file, so it stays free of everything that is slow to load.

export const STATE_FOLDER = ".jarvis";

const PLAN_FILES = { plan: "plan.md", checklist: "checklist.md" };
const STATE_FILES = {
  baseline: "baseline",
  args: "args",
  status: "status",
  stopped: "stopped",
  memory: "reviewed.json",
  log: "log.jsonl",
  objects: "objects",
  spent: "spent.json",
  chat: "chat",
  agentLines: "agent-lines",
  drafts: "drafts",
};

type FileKey = keyof typeof STATE_FILES | keyof typeof PLAN_FILES | "lock" | "gitignore";

/** The absolute paths of a working tree's `.jarvis/` and of what it holds. */
export type StateFolder = Record<FileKey | "root" | "folder", string>;

export const STATE_KEYS = Object.keys(STATE_FILES) as (keyof typeof STATE_FILES)[];

export function stateFolderOf(root: string): StateFolder {
  const folder = path.join(root, STATE_FOLDER);
  const names = Object.entries({ ...STATE_FILES, ...PLAN_FILES, lock: "lock", gitignore: ".gitignore" });
  const files = Object.fromEntries(names.map(([key, name]) => [key, path.join(folder, name)]));
  return { ...(files as Record<FileKey, string>), root, folder };
}

/** The state of the working tree that holds `start`, if jarvis has woken there. It starts no git. */
export function findStateFolder(start: string): StateFolder | undefined {
  const state = stateFolderOf(start);
  if (isRegularFile(state.status)) return fs.lstatSync(state.folder).isDirectory() ? state : undefined;
  const parent = path.dirname(start);
  return parent === start || fs.existsSync(path.join(start, ".git")) ? undefined : findStateFolder(parent);
}

/** A state file that is missing, or is anything but a file, reads as empty. */
export function readStateFile(file: string): string {
  return isRegularFile(file) ? fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "") : "";
}

function isRegularFile(file: string): boolean {
  try {
    return fs.lstatSync(file).isFile();
  } catch {
    return false;
  }
}
