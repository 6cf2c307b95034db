import fs from "node:fs";
import path from "node:path";
import { listFolder, statIfExists, writeFileAtomic } from "../../../support/files.ts";
import { decodeVerbatim, MAX_DOCUMENT_BYTES, readUserFile } from "../../../support/text-file.ts";
import { ARCHIVE, BACKLOG, JOURNAL, PLAN, STATE_DOCUMENTS } from "./paths.ts";

const SHARED_FILE = 0o644;

/** Reads a state file with its own line endings and byte-order mark, to be written back. A missing one is empty. */
export function readStateText(root: string, name: string): string {
  const file = path.join(root, name);
  if (!statIfExists(file)) return "";
  return decodeVerbatim(readUserFile(file, { label: name, maxBytes: 8 * MAX_DOCUMENT_BYTES }), name);
}

/** Writes UTF-8, and keeps the file's permissions. */
export function writeStateText(root: string, name: string, content: string | Buffer): void {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeFileAtomic(file, content, statIfExists(file)?.mode ?? SHARED_FILE);
}

export function editStateText(root: string, name: string, edit: (text: string) => string): void {
  const before = readStateText(root, name);
  const after = edit(before);
  if (after !== before) writeStateText(root, name, after);
}

/** Deletes the partial copies that a kill leaves beside a state file. They would pass for product. */
export function removePartialWrites(root: string): void {
  for (const { name } of listFolder(root)) {
    const original = /^(.*)\.[0-9a-f-]{36}\.tmp$/.exec(name)?.[1] ?? "";
    if (STATE_DOCUMENTS.includes(original)) fs.rmSync(path.join(root, name));
  }
}

/** The two files that say what is left to do. */
export interface WorkTexts {
  plan: string;
  backlog: string;
}

export function readWorkTexts(root: string): WorkTexts {
  return { plan: readStateText(root, PLAN), backlog: readStateText(root, BACKLOG) };
}

/** The whole journal, with the entries that were moved to the archive. */
export function readHistory(root: string): string {
  return [ARCHIVE, JOURNAL].map((name) => readStateText(root, name)).join("\n");
}
