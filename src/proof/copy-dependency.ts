import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isInside, listFolder, resolveSymlinks } from "../support/files.ts";
import { MEGABYTE } from "../support/wording.ts";
import { isReadable } from "./dependencies.ts";
import { type Move, relocate } from "./relocate.ts";

// Where installers write absolute paths: launchers, Python's editable installs, Composer's class maps.
const MAY_NAME_THE_TREE = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/_[^/]*editable[^/]*\.py$|\/composer\/[^/]+\.php$/;

/**
 * Copies an ignored path into the checkout. A link to it would let the check write to the user's files, and would lead
 * a workspace package or an editable install back to the working tree, so that neither commit's code is what runs.
 */
export async function copyDependency(name: string, move: Move, signal: AbortSignal): Promise<void> {
  const target = path.join(move.checkout, name);
  // What the commit itself has at that place wins, also if it is a link that leads elsewhere.
  if (resolveSymlinks(target) !== target || fs.lstatSync(target, { throwIfNoEntry: false })) return;
  const source = resolveSymlinks(path.join(move.root, name));
  if (isInside(source, move.root) || isInside(source, move.checkout)) return;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  const isLinkIntoTree = source !== path.join(move.root, name) && isInside(move.root, source);
  if (isLinkIntoTree) fs.symlinkSync(relocate(source, move), target);
  else await copy(source, target, move, signal);
}

async function copy(source: string, target: string, move: Move, signal: AbortSignal): Promise<void> {
  const stats = fs.lstatSync(source);
  if (stats.isSymbolicLink()) return fs.symlinkSync(retarget(source, target, move), target);
  if (!isReadable(source)) return;
  // A file named .git would tie the copy to a repository of the user's.
  if (stats.isFile() && path.basename(source) !== ".git") copyFile(source, target, stats, move);
  if (!stats.isDirectory()) return;
  await nextTurn(undefined, { signal });
  fs.mkdirSync(target);
  for (const { name } of listFolder(source)) await copy(`${source}/${name}`, `${target}/${name}`, move, signal);
}

function copyFile(source: string, target: string, stats: fs.Stats, move: Move): void {
  const bytes = stats.size < MEGABYTE && MAY_NAME_THE_TREE.test(source) ? fs.readFileSync(source) : undefined;
  if (bytes?.includes(move.root) && isUtf8(bytes)) {
    fs.writeFileSync(target, relocate(bytes.toString(), move), { mode: stats.mode });
    return;
  }
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  // Older than the checkout's sources, so that make rebuilds anything that was built from the working tree.
  fs.utimesSync(target, stats.atime, stats.mtime);
}

/** A link into the working tree comes to point into the checkout. Any other keeps its meaning. */
function retarget(link: string, copied: string, move: Move): string {
  const written = fs.readlinkSync(link);
  const meant = path.resolve(path.dirname(link), written);
  const real = path.join(resolveSymlinks(path.dirname(meant)), path.basename(meant));
  const staysInside = !path.isAbsolute(written) && isInside(move.checkout, path.resolve(path.dirname(copied), written));
  if (staysInside && (isInside(move.root, link) || !isInside(move.root, real))) return written;
  return relocate(isInside(move.root, meant) ? meant : real, move);
}
