import type { BusyFile } from "../../formats/schemas/watch.ts";
import type { ChangedFile } from "../../git/file-versions.ts";
import { describePaths } from "../shared/wording.ts";
import { longestEditWait, restSeconds, type Timing } from "./decide.ts";

// A log or a heartbeat file never pauses, so it would hold up every review or be paid for in each. Nothing tells it
// surely from a person who types on and on, so it is only set aside, and gets its review when it rests.

/** Ticks can be hours apart, and two that each come just after an edit prove nothing. */
const LEAST_CHANGES = 4;

interface Look {
  /** The watched files that differ from the head, and those of them that no review has seen. */
  dirty: readonly ChangedFile[];
  newFiles: readonly ChangedFile[];
  now: number;
  editedAt(file: ChangedFile): number;
}

/** The files that have not rested since they began to change. One that was restless once stays known as such. */
export function followBusyFiles(earlier: readonly BusyFile[], look: Look, timing: Timing): BusyFile[] {
  const { dirty, now } = look;
  const known = new Map(earlier.map((entry) => [entry.path, entry]));
  const newFiles = new Set(look.newFiles);
  return dirty.flatMap((file) => {
    const before = known.get(file.path);
    if (!before && !newFiles.has(file)) return [];
    const entry = before?.version === file.after ? before : withChange(before, file, look);
    if (entry.restless) return [entry];
    if (!isChanging(entry, now, timing)) return [];
    const restless = entry.changes >= LEAST_CHANGES && now - entry.since >= longestEditWait(timing);
    return [{ ...entry, restless }];
  });
}

/** The paths that are left out of reviews for now. */
export function listSetAside(busy: readonly BusyFile[], now: number, timing: Timing): string[] {
  return busy.filter((entry) => entry.restless && isChanging(entry, now, timing)).map(({ path }) => path);
}

/** A sentence about the files that were not restless `earlier`. */
export function describeNewlyRestless(busy: readonly BusyFile[] = [], earlier: readonly BusyFile[] = []): string[] {
  const named = new Set(earlier.filter(({ restless }) => restless).map(({ path }) => path));
  const paths = busy.filter(({ path, restless }) => restless && !named.has(path)).map(({ path }) => path);
  if (paths.length === 0) return [];
  const advice = "If a program is writing, add its files to .gitignore or to the setting ignore=.";
  return [`Changing without a pause, and left out of reviews until there is one: ${describePaths(paths)}. ${advice}`];
}

function withChange(before: BusyFile | undefined, file: ChangedFile, { now, editedAt }: Look): BusyFile {
  const { since = now, changes = 0, restless = false } = before ?? {};
  const edited = Math.min(editedAt(file), now);
  return { path: file.path, version: file.after, since, edited, changes: changes + 1, restless };
}

/** A time in the future was written before the clock was set back. */
function isChanging({ edited }: BusyFile, now: number, timing: Timing): boolean {
  return edited <= now && now < edited + restSeconds(timing);
}
