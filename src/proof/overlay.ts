import path from "node:path";
import type { Overlay } from "../git/checkout.ts";
import type { TreeEntry } from "../git/trees.ts";
import { Refusal } from "../support/errors.ts";
import { matchGlobs } from "../support/glob.ts";
import { quote } from "../support/wording.ts";

export interface FixTrees {
  before: readonly TreeEntry[];
  after: readonly TreeEntry[];
}

export interface CheckFiles {
  globs: readonly string[];
  /** Files or folders as the user named them, from `folder` or else from the root. */
  named: readonly string[];
  /** The user's working directory, relative to the root. */
  folder: string;
  /** The file that the finding is about. */
  faulty: string;
}

export interface RunFiles {
  present: readonly string[];
  absent: readonly string[];
}

/** What makes the checks of the reviewed commit those of the fix. */
export function planOverlay({ before, after }: FixTrees, { globs, named, folder, faulty }: CheckFiles): Overlay {
  const places = named.map((given) => findNamed(given, folder, after));
  const inCheckPaths = matchGlobs(globs);
  const isCheck = (entry: TreeEntry) =>
    entry.kind !== "submodule" && (inCheckPaths(entry.path) || places.some((place) => isAt(place, entry)));
  const older = new Map(before.map((entry) => [entry.path, entry]));
  const kept = new Set(after.map((entry) => entry.path));
  const hasChanged = ({ path, id, kind }: TreeEntry) => older.get(path)?.id !== id || older.get(path)?.kind !== kind;
  const [changed, removed] = [after.filter(hasChanged), before.filter((entry) => !kept.has(entry.path))];
  // When the fault is in a check and the fix touches only checks, laying them all over would leave no "before".
  const spared = [...changed, ...removed].every(isCheck) && inCheckPaths(faulty) ? faulty : undefined;
  const isLaid = (entry: TreeEntry) => isCheck(entry) && entry.path !== spared;
  return { put: changed.filter(isLaid), remove: removed.filter(isLaid) };
}

/** The files of the first run, and those that only the fix has. */
export function splitFiles({ before, after }: FixTrees, { put, remove }: Overlay): RunFiles {
  const present = new Set([...before, ...put].map((entry) => entry.path));
  for (const entry of remove) present.delete(entry.path);
  return { present: [...present], absent: after.map((entry) => entry.path).filter((name) => !present.has(name)) };
}

function findNamed(given: string, folder: string, tree: readonly TreeEntry[]): string {
  const readings = [path.posix.join(folder, given), path.posix.normalize(given)].map((name) => name.replace(/\/$/, ""));
  const place = readings.find((name) => tree.some((entry) => isAt(name, entry)));
  if (place !== undefined) return place;
  throw new Refusal(`--check-file ${quote(given)} is not in the fix commit.`, {
    hint: "Commit it with the fix, and name it by a relative path.",
  });
}

function isAt(place: string, entry: TreeEntry): boolean {
  return entry.path === place || entry.path.startsWith(`${place}/`);
}
