import path from "node:path";
import type { DocumentRecord } from "../formats/schemas/round.ts";
import { isInside, resolveSymlinks } from "../support/files.ts";
import { sha256 } from "../support/hash.ts";
import { decodeText, MAX_DOCUMENT_BYTES, readUserFile } from "../support/text-file.ts";
import { quote } from "../support/wording.ts";

/** The `source` of a document that is no file. */
const GENERATED = "built-in";

/** The `source` of a rule document that was found in a commit. */
export const FOUND = "found";

export interface Document extends DocumentRecord {
  text: string;
  /** The folders for which a rule document was found, which may be others than its own. The root is ".". */
  covers?: string[];
}

export type DocumentRole = "criteria" | "rules" | "subject";

/** A document is named by its repository path, or by its file name if it lies outside. */
export function readDocument(root: string, file: string, role: DocumentRole): Document {
  const bytes = readUserFile(file, { label: `The ${role} document ${quote(file)}`, maxBytes: MAX_DOCUMENT_BYTES });
  const source = resolveSymlinks(file);
  return documentFromBytes(isInside(root, source) ? path.relative(root, source) : path.basename(source), source, bytes);
}

/** Documents of the project's own files, such as the rules that its configuration names. */
export function projectDocuments(root: string, files: readonly { name: string; bytes: Buffer }[]): Document[] {
  return files.map(({ name, bytes }) => documentFromBytes(name, path.join(root, name), bytes));
}

/** The digest is that of the file's bytes, so other tools can check it. The text is the same however it was saved. */
export function documentFromBytes(name: string, source: string, bytes: Buffer): Document {
  return { name, source, sha256: sha256(bytes), text: decodeText(bytes, `The document ${quote(name)}`) };
}

export function generatedDocument(name: string, text: string): Document {
  return documentFromBytes(name, GENERATED, Buffer.from(text));
}

export function recordOf({ name, source, sha256 }: Document): DocumentRecord {
  return { name, source, sha256 };
}

export function criteriaDigest(criteria: readonly DocumentRecord[]): string {
  return sha256(criteria.map(({ name, sha256 }) => `${name}\0${sha256}\0`).join(""));
}

/** Whether the document is a file that the user or the project named. */
export function isNamedFile({ source }: DocumentRecord): boolean {
  return source !== GENERATED && source !== FOUND;
}
