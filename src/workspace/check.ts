import fs from "node:fs";
import path from "node:path";
import { startBlobHash } from "../git/blobs.ts";
import { groupBy } from "../support/collections.ts";
import { errorCode } from "../support/errors.ts";
import { foldersOf, pathsOf, type WorkspaceCopy } from "./copy.ts";
import type { WorkspaceFile } from "./layout.ts";

/**
 * A moment on the file system's own clock that is later than every write so far. No program can set a change time
 * back, so anything stamped at or after it was touched later. That saves listing the copies before the review.
 */
export function markTime(folder: string): number {
  const marker = path.join(folder, "time-mark");
  const stamp = () => {
    fs.writeFileSync(marker, "-");
    return fs.statSync(marker).ctimeMs;
  };
  const first = stamp();
  for (;;) {
    const next = stamp();
    if (next > first) return next;
  }
}

/** The first path, from the top of the copy, that was touched since `mark`. A folder's time covers its names. */
export function findTouched(copy: WorkspaceCopy, files: readonly WorkspaceFile[], mark: number): string | undefined {
  const isTouched = (target: string) => failsOr(() => fs.lstatSync(target).ctimeMs >= mark);
  for (const file of files) {
    const [first = ""] = pathsOf(copy, file);
    if (isTouched(first)) return nameInCopy(copy, first);
  }
  const added = Object.keys(copy.addedFiles ?? {}).map((name) => `${copy.folder}/${name}`);
  const touched = [...added, ...foldersOf(copy, files)].find(isTouched);
  return touched && nameInCopy(copy, touched);
}

/** The first path whose content is not that of the commit. It catches what leaves no time stamp, such as mmap. */
export function findAltered(copy: WorkspaceCopy, files: readonly WorkspaceFile[]): string | undefined {
  const folders = foldersOf(copy, files);
  const expected = new Set(folders);
  for (const file of files) {
    let checkedInode: number | undefined;
    for (const target of pathsOf(copy, file)) {
      expected.add(target);
      const isAltered = failsOr(() => {
        const stats = fs.lstatSync(target);
        if (stats.ino === checkedInode) return false;
        checkedInode = stats.ino;
        return !stats.isFile() || stats.size !== file.entry.size || blobIdOf(target, file) !== file.entry.id;
      });
      if (isAltered) return nameInCopy(copy, target);
    }
  }
  for (const [name, text] of Object.entries(copy.addedFiles ?? {})) {
    const target = `${copy.folder}/${name}`;
    expected.add(target);
    if (failsOr(() => !fs.lstatSync(target).isFile() || !fs.readFileSync(target).equals(Buffer.from(text))))
      return name;
  }
  const grown = findGrownFolder(folders, expected);
  return grown && nameInCopy(copy, grown);
}

/** On a case-insensitive disk, `Lib` and `lib` are one folder, which rightly holds the files of both. */
function findGrownFolder(folders: readonly string[], expected: ReadonlySet<string>): string | undefined {
  const inodeOf = (folder: string) => fs.statSync(folder, { bigint: true }).ino;
  let namesByInode: Map<bigint, string[]> | undefined;
  const isExpected = (folder: string, name: string) => {
    if (expected.has(`${folder}/${name}`)) return true;
    namesByInode ??= groupBy(folders, inodeOf);
    return namesByInode.get(inodeOf(folder))?.some((otherName) => expected.has(`${otherName}/${name}`));
  };
  return folders.find((folder) => failsOr(() => fs.readdirSync(folder).some((name) => !isExpected(folder, name))));
}

const buffer = Buffer.allocUnsafe(256 * 1024);

function blobIdOf(target: string, { entry }: WorkspaceFile): string {
  const hash = startBlobHash(entry.size, entry.id);
  const descriptor = fs.openSync(target, "r");
  try {
    for (let left = entry.size, count = 1; left > 0 && count > 0; left -= count) {
      count = fs.readSync(descriptor, buffer);
      hash.update(buffer.subarray(0, count));
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return hash.digest("hex");
}

/** What cannot be checked counts as changed. */
function failsOr(isChanged: () => boolean): boolean {
  try {
    return isChanged();
  } catch (error) {
    if (errorCode(error)) return true;
    throw error;
  }
}

function nameInCopy(copy: WorkspaceCopy, target: string): string {
  return path.relative(copy.folder, target) || ".";
}
