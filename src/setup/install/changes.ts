import fs from "node:fs";
import path from "node:path";
import { errorCode, Refusal } from "../../support/errors.ts";
import { ifExists, listFolder, resolveSymlinks, statIfExists, writeFileAtomic } from "../../support/files.ts";
import { quote } from "../../support/wording.ts";

/** What becomes of one file. `note` tells the user what is in it, or why it is kept. */
export type InstallChange = { file: string; note: string } & (
  | { action: "write"; content: string }
  | { action: "link"; target: string }
  /** Each of `ownFolders`, innermost first, goes too if this leaves it empty. */
  | { action: "remove"; ownFolders: string[] }
  | { action: "keep" }
);

/** Before the first change is made, so that a refusal leaves nothing half done. */
export function refuseUnwritable(changes: readonly InstallChange[]): void {
  for (const { action, file } of changes) {
    if (action === "write") refuseUnwritablePath(file);
    if (action !== "keep") refuseUnwritablePath(path.dirname(action === "write" ? resolveSymlinks(file) : file));
  }
}

export function applyChange(change: InstallChange): void {
  if (change.action === "write") write(change.file, change.content);
  else if (change.action === "link") link(change.file, change.target);
  else if (change.action === "remove") remove(change.file, change.ownFolders);
}

export function isSymlink(file: string): boolean {
  return ifExists(() => fs.lstatSync(file))?.isSymbolicLink() === true;
}

function refuseUnwritablePath(target: string): void {
  try {
    fs.accessSync(target, fs.constants.W_OK);
  } catch (cause) {
    const isAbsent = errorCode(cause) === "ENOENT";
    if (!isAbsent || isSymlink(target)) {
      const problem = isAbsent ? "is a link to nothing" : `cannot be written (${errorCode(cause)})`;
      throw new Refusal(`${quote(target)} ${problem}.`, { hint: "Put that right, then run the command again.", cause });
    }
    refuseUnwritablePath(path.dirname(target));
  }
}

/** A link stays a link, and an existing file keeps its permissions and its owner. */
function write(file: string, content: string): void {
  const real = resolveSymlinks(file);
  const before = statIfExists(real);
  fs.mkdirSync(path.dirname(real), { recursive: true });
  writeFileAtomic(real, content, before?.mode ?? 0o666);
  if (!before) return;
  fs.chmodSync(real, before.mode);
  if (fs.statSync(real).uid === 0 && before.uid !== 0) fs.chownSync(real, before.uid, before.gid);
}

function link(file: string, target: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.rmSync(file, { force: true });
  fs.symlinkSync(target, file);
}

/** It may be gone already, where one agent's skills folder is a link to the other's. */
function remove(file: string, ownFolders: readonly string[]): void {
  fs.rmSync(file, { force: true });
  for (const folder of ownFolders)
    if (!isSymlink(folder) && listFolder(folder).length === 0) ifExists(() => fs.rmdirSync(folder));
}
