import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isMissingPath, isNotEmpty } from "./errors.ts";

// Records quote private code, so only their owner may read them.
export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

export function makePrivateFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
}

/**
 * Replaces a file by rename, so that a reader or a crash sees the old content or the new.
 * Nothing is synced to disk, so a power cut can still damage the file.
 */
export function writeFileAtomic(file: string, content: string | Uint8Array, mode = PRIVATE_FILE): void {
  const partial = `${file}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(partial, content, { mode, flag: "wx" });
    fs.renameSync(partial, file);
  } catch (error) {
    fs.rmSync(partial, { force: true });
    throw error;
  }
}

export function readFileIfExists(file: string): Buffer | undefined {
  return ifExists(() => fs.readFileSync(file));
}

export function statIfExists(file: string): fs.Stats | undefined {
  return ifExists(() => fs.statSync(file));
}

export function listFolder(folder: string): fs.Dirent[] {
  return ifExists(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** At most `maxBytes` from the end of a file. */
export function readFileEnd(file: string, maxBytes: number): string {
  const descriptor = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(descriptor);
    const buffer = Buffer.alloc(Math.min(size, maxBytes));
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer, 0, buffer.length, size - buffer.length));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Removes a folder even if it holds read-only folders. Symlinks are not followed. */
export function removeTree(folder: string): void {
  ifExists(() => (fs.lstatSync(folder).isDirectory() ? removeFolder(folder) : fs.unlinkSync(folder)));
}

export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch (error) {
    if (!isNotEmpty(error) && !isMissingPath(error)) throw error;
  }
}

function removeFolder(folder: string): void {
  fs.chmodSync(folder, PRIVATE_FOLDER);
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const child = `${folder}/${entry.name}`;
    if (entry.isDirectory()) removeFolder(child);
    else fs.unlinkSync(child);
  }
  fs.rmdirSync(folder);
}

/** Resolves the symlinks in as much of an absolute path as exists. */
export function resolveSymlinks(target: string): string {
  const real = ifExists(() => fs.realpathSync.native(target));
  return real ?? path.join(resolveSymlinks(path.dirname(target)), path.basename(target));
}

/** Whether an absolute path is `folder` or lies beneath it. */
export function isInside(folder: string, target: string): boolean {
  const relative = path.relative(folder, target);
  return relative !== ".." && !relative.startsWith("../") && !path.isAbsolute(relative);
}

/** The shortest readable way to name a path to someone who is in `cwd`. */
export function displayPath(cwd: string, target: string): string {
  return isInside(cwd, target) ? path.relative(cwd, target) || "." : target;
}

export function ifExists<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissingPath(error)) return undefined;
    throw error;
  }
}

export function canAccess(file: string, mode: number): boolean {
  try {
    fs.accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}
