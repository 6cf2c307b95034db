import fs from "node:fs";
import { Refusal } from "../../../support/errors.ts";
import { ifExists, makePrivateFolder, removeTree, writeFileAtomic } from "../../../support/files.ts";
import { tryLock } from "../../../support/lock.ts";
import { readStateFile, STATE_KEYS, type StateFolder } from "./folder.ts";

/** Creates the folder, which ignores itself in git. */
export function prepareStateFolder(state: StateFolder): void {
  // Making the folder would bring back a worktree that was removed or renamed under a watcher.
  if (!fs.existsSync(state.root))
    throw new Refusal(`The working tree ${state.root} is gone.`, { hint: "Start jarvis where the work is now." });
  // A cloned project could ship a link, and have jarvis write and delete files somewhere else.
  if (ifExists(() => fs.lstatSync(state.folder))?.isDirectory() === false) {
    throw new Refusal(`${state.folder} is not a folder.`, { hint: "Move it away: jarvis keeps its state there." });
  }
  makePrivateFolder(state.folder);
  if (readStateFile(state.gitignore) === "") writeFileAtomic(state.gitignore, "*\n");
}

/** Runs `use` as the only jarvis of this working tree. */
export async function withStateLock<T>(state: StateFolder, use: () => Promise<T>): Promise<T> {
  prepareStateFolder(state);
  if (ifExists(() => fs.lstatSync(state.lock))?.isDirectory() === false) removeTree(state.lock);
  const lock = tryLock(state.lock);
  if ("holder" in lock) {
    throw new Refusal(`jarvis is already running in this working tree (pid ${lock.holder}).`, {
      hint: 'Stop that one first. "jarvis once" and "jarvis status" work beside it.',
    });
  }
  try {
    return await use();
  } finally {
    lock.release();
  }
}

/** Deletes jarvis's own files, and leaves whatever else the user keeps in the folder. */
export async function resetState(state: StateFolder, { withPlan }: { withPlan: boolean }): Promise<void> {
  const plans = withPlan ? [state.plan, state.checklist].flatMap((file) => [file, backupOf(file)]) : [];
  await withStateLock(state, async () => [...STATE_KEYS.map((key) => state[key]), ...plans].forEach(removeTree));
  if (fs.readdirSync(state.folder).length === 1) removeTree(state.folder);
}

export function backupOf(file: string): string {
  return `${file}.bak`;
}

/** Replaces whatever is there, so that a damaged state heals. An unchanged file is not written again. */
export function writeStateFile(file: string, text: string): void {
  if (readStateFile(file) === text) return;
  if (ifExists(() => fs.lstatSync(file))?.isDirectory()) removeTree(file);
  writeFileAtomic(file, text);
}
