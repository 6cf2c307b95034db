import fs from "node:fs";
import path from "node:path";
import { listFolder, statIfExists, writeFileAtomic } from "../../../support/files.ts";
import { decodeText, MAX_DOCUMENT_BYTES, readUserFile } from "../../../support/text-file.ts";
import { ARCHIVE, BACKLOG, JOURNAL, PLAN } from "./paths.ts";

const SHARED_FILE = 0o644;

/** With its own line endings and byte-order mark, so that it can be written back. A missing file is empty. */
export function readStateText(root: string, name: string): string {
  const file = path.join(root, name);
  if (!statIfExists(file)) return "";
  return decodeStateText(readUserFile(file, { label: name, maxBytes: 8 * MAX_DOCUMENT_BYTES }), name);
}

export function decodeStateText(bytes: Buffer, name: string): string {
  // For its refusal of what is not text. Its result has lost the line endings.
  decodeText(bytes, name);
  if (bytes[0] === 0xff) return bytes.toString("utf16le");
  return bytes[0] === 0xfe ? Buffer.from(bytes).swap16().toString("utf16le") : bytes.toString();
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

/** A kill in the middle of a write leaves a partial copy beside the file, which would pass for product. */
export function removePartialWrites(root: string): void {
  for (const { name } of listFolder(root)) {
    const original = /^(.*)\.[0-9a-f-]{36}\.tmp$/.exec(name)?.[1] ?? "";
    if ([PLAN, BACKLOG, JOURNAL, ARCHIVE].includes(original)) fs.rmSync(path.join(root, name));
  }
}
