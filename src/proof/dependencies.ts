import fs from "node:fs";
import path from "node:path";
import { listIgnored } from "../git/checkout.ts";
import type { Repo } from "../git/repository.ts";
import { canAccess, isInside, listFolder, statIfExists } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { formatBytes, MEGABYTE } from "../support/wording.ts";

// These were made from the working tree, so they would put its code in place of the commit's.
const BUILT =
  /^(dist|build|_build|out|target|obj|coverage|__pycache__|cmake-build-.*|\.(build|next|nuxt|svelte-kit|output|turbo|tox|nox|gradle|cache|.*[-_]cache))$/;
const INSTALLED = /^(node_modules|vendor|\.?venv|\.yarn|\.bundle|deps)$/;
// Other loose files that git ignores are mostly built ones, such as objects.
const SETTINGS = /^\.(env|pnp)(\.|$)/;
const MAX_OTHER_BYTES = 500 * MEGABYTE;

/**
 * The ignored paths that a check may need, relative to the root. `keepOut` are folders that are never among them. Both
 * runs get what is installed now, so a fix that changes its dependencies has to install them in its command.
 */
export async function findDependencies(repo: Repo, keepOut: readonly string[], host: Host): Promise<string[]> {
  const found: string[] = [];
  for (const name of await listIgnored(repo)) {
    const source = path.join(repo.root, name);
    const isKeptOut = keepOut.some((folder) => isInside(folder, source) || isInside(source, folder));
    // git lists a folder that holds nothing but ignored things, and then those things.
    const isFound = found.some((folder) => name.startsWith(`${folder}/`));
    if (!isKeptOut && !isFound && isDependency(source, host)) found.push(name);
  }
  return found;
}

function isDependency(source: string, { notify }: Host): boolean {
  const name = path.basename(source);
  const stats = statIfExists(source);
  if (!stats?.isDirectory()) return stats !== undefined && SETTINGS.test(name);
  const holds = (file: string) => fs.existsSync(path.join(source, file));
  if (INSTALLED.test(name) || holds("pyvenv.cfg")) return true;
  if (BUILT.test(name) || statIfExists(path.join(source, ".git"))?.isFile()) return false;
  if (roomLeftAfter(source, MAX_OTHER_BYTES) >= 0) return true;
  notify(`The check runs without the ignored folder ${name}, which is over ${formatBytes(MAX_OTHER_BYTES)}.`);
  return false;
}

function roomLeftAfter(folder: string, bytes: number): number {
  let room = bytes;
  for (const entry of isReadable(folder) ? listFolder(folder) : []) {
    const child = path.join(folder, entry.name);
    room = entry.isDirectory() ? roomLeftAfter(child, room) : room - fs.lstatSync(child).size;
    if (room < 0) break;
  }
  return room;
}

/** A container may have left files that are not the user's to read. */
export function isReadable(file: string): boolean {
  return canAccess(file, fs.constants.R_OK);
}
