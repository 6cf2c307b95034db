import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { errorCode, errorMessage, isMissingPath, Refusal } from "./errors.ts";
import { formatBytes, MEGABYTE } from "./wording.ts";

export const MAX_DOCUMENT_BYTES = 8 * MEGABYTE;

export interface TextFileOptions {
  /** How messages name the file, such as `The criteria document "SPEC.md"`. */
  label: string;
  maxBytes: number;
}

/** Reads a file that a person wrote. Anything but a regular file of a sane size is refused. */
export function readUserFile(file: string, options: TextFileOptions): Buffer {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Refusal(`${options.label} is not a regular file.`, { hint: "Name a text file." });
    refuseOversized(stats.size, options);
    return fs.readFileSync(file);
  } catch (cause) {
    if (!errorCode(cause)) throw cause;
    const problem = isMissingPath(cause) ? "does not exist" : `cannot be read (${errorMessage(cause)})`;
    throw new Refusal(`${options.label} ${problem}.`, { hint: "Check its path and permissions.", cause });
  }
}

export function readTextFile(file: string, options: TextFileOptions): string {
  return decodeText(readUserFile(file, options), options.label);
}

export function refuseOversized(bytes: number, { label, maxBytes }: TextFileOptions): void {
  if (bytes <= maxBytes) return;
  const [size, limit] = [bytes, maxBytes].map(formatBytes);
  const excess = size === limit ? "just over" : `${size}, over`;
  throw new Refusal(`${label} is ${excess} the limit of ${limit}.`, { hint: "Shorten it." });
}

/** Gives the same text however an editor saved it: with a byte-order mark, CRLF, or as UTF-16. */
export function decodeText(bytes: Buffer, label: string): string {
  const text = decodeVerbatim(bytes, label);
  const unixText = text.replace(/^\uFEFF/, "").replace(text.includes("\n") ? /\r+\n/g : /\r/g, "\n");
  return unixText === "" || unixText.endsWith("\n") ? unixText : `${unixText}\n`;
}

/** The text with its own line endings and byte-order mark, for a file that will be written back. */
export function decodeVerbatim(bytes: Buffer, label: string): string {
  const text = decode(bytes);
  if (text !== undefined && !text.includes("\0")) return text;
  throw new Refusal(`${label} is not UTF-8 text.`, { hint: "Save it with the UTF-8 encoding." });
}

function decode(bytes: Buffer): string | undefined {
  return decodeUtf16(bytes) ?? (isUtf8(bytes) ? bytes.toString("utf8") : undefined);
}

/** Undefined without a byte-order mark. The mark stays in the text. */
export function decodeUtf16(bytes: Buffer): string | undefined {
  const mark = bytes.length % 2 === 0 && bytes.length > 0 ? bytes.readUInt16BE(0) : 0;
  if (mark === 0xfffe) return bytes.toString("utf16le");
  return mark === 0xfeff ? Buffer.from(bytes).swap16().toString("utf16le") : undefined;
}

/** Counts line feeds only, as git and grep do. A last line without one counts too. */
export function countLines(content: Uint8Array): number {
  let lines = 0;
  for (let at = content.indexOf(0x0a); at !== -1; at = content.indexOf(0x0a, at + 1)) lines++;
  return content.length > 0 && content.at(-1) !== 0x0a ? lines + 1 : lines;
}

/** Reads a stream to its end, and refuses it as soon as it is too large. */
export async function readStream(stream: AsyncIterable<Uint8Array> | [], options: TextFileOptions): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    bytes += chunk.length;
    refuseOversized(bytes, options);
  }
  return Buffer.concat(chunks);
}
