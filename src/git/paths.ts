import { isUtf8 } from "node:buffer";

/** Splits the output of a `-z` command. A field that is not UTF-8 gets `%XX` escapes, so it can be written and cited. */
export function splitFields(output: Buffer): string[] {
  const fields = isUtf8(output)
    ? output.toString().split("\0")
    : output.toString("latin1").split("\0").map(decodeField);
  return fields.slice(0, -1);
}

/** The input of a `-z` command, from fields that hold one byte to a character. */
export function joinRawFields(fields: readonly string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(""), "latin1");
}

function decodeField(field: string): string {
  const bytes = Buffer.from(field, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return field.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}
