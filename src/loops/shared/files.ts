import path from "node:path";
import { makePrivateFolder, readFileIfExists, statIfExists, writeFileAtomic } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import type { Host } from "../../support/host.ts";

/** Undefined if the path is missing, or is anything but a file. Reading a named pipe would wait for ever. */
export function readRegularFile(file: string): Buffer | undefined {
  return statIfExists(file)?.isFile() ? readFileIfExists(file) : undefined;
}

/** Keeps in `folder` the content of a file that is about to be replaced, and returns the path of the copy. */
export function keepCopy(folder: string, file: string, content: Buffer): string {
  const copy = path.join(folder, `${sha256(content).slice(0, 8)}-${path.basename(file)}`);
  makePrivateFolder(folder);
  writeFileAtomic(copy, content);
  return copy;
}

/** Resolves a path that the user typed where no shell has expanded its `~/`. */
export function resolveTypedPath(base: string, typed: string, { home }: Host): string {
  return typed.startsWith("~/") ? path.join(home, typed.slice(1)) : path.resolve(base, typed);
}

/** Where the loops keep what belongs to this user and this machine. */
export function stateFolderOf({ env, home }: Host): string {
  return path.join(env.XDG_STATE_HOME || path.join(home, ".local/state"), "spar");
}
