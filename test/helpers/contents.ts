import { createHash } from "node:crypto";
import { sha256 } from "../../src/support/hash.ts";

// File contents of the kinds that a plain diff does not show well.

/** The same bytes for the same seed. */
export function noise(seed: string, bytes: number): Buffer {
  return createHash("shake256", { outputLength: bytes }).update(seed).digest();
}

export function picture(seed: string): Buffer {
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"), noise(seed, 300)]);
}

export function utf16(text: string): Buffer {
  return Buffer.from(`\uFEFF${text}`, "utf16le");
}

export function lfsPointer(seed: string): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(seed)}\nsize 12345\n`;
}

/** One code cell, whose output holds `data`. */
export function notebook(line: string, data: Record<string, unknown>, indent = 1): string {
  const cell = { cell_type: "code", outputs: [{ data, output_type: "display_data" }], source: [line] };
  return `${JSON.stringify({ cells: [cell], nbformat: 4 }, null, indent)}\n`;
}

/** Enough lines for git to recognise the file after a move. */
export function linesOf(name: string): string {
  return Array.from({ length: 12 }, (_, index) => `line ${index} of ${name};\n`).join("");
}
