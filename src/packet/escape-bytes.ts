import { isUtf8 } from "node:buffer";

// Bytes are matched as Latin-1 characters: a NUL, a backslash that would read as an escape, or a byte above ASCII
// together with the continuation bytes that it announces.
const SUSPECT =
  /\0|\\(?=x[\dA-Fa-f]{2})|[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[\x80-\xFF]/g;

export function needsEscapes(bytes: Buffer): boolean {
  return !isUtf8(bytes) || bytes.includes(0);
}

/** UTF-8 in which each `\xHH` stands for one byte, so that different bytes never look alike. No encoding is guessed. */
export function escapeBytes(bytes: Buffer): Buffer {
  const escaped = bytes.toString("latin1").replace(SUSPECT, (suspect) => {
    const sequence = Buffer.from(suspect, "latin1");
    return sequence.length > 1 && isUtf8(sequence)
      ? suspect
      : sequence.toString("hex").toUpperCase().replace(/../g, "\\x$&");
  });
  return Buffer.from(escaped, "latin1");
}
