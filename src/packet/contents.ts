import { streamBlobs } from "../git/blobs.ts";
import type { Repo } from "../git/repository.ts";
import { unique } from "../support/collections.ts";
import { decodeUtf16 } from "../support/text-file.ts";
import { MEGABYTE } from "../support/wording.ts";

/** What a blob holds, as far as a packet cares. UTF-16 has been turned into UTF-8, and all other bytes are as stored. */
export type FileContent =
  { kind: "text"; bytes: Buffer; utf16?: "UTF-16LE" | "UTF-16BE" } | { kind: "binary" | "lfs" | "too-large" };

/** The most that is held in memory while a diff is made. It is more than a packet, because data may yet be left out. */
export const MAX_HELD_BYTES = 128 * MEGABYTE;
export const MAX_LFS_POINTER_BYTES = 1024;

const LFS_POINTER = /^\s*version https?:\/\/\S+\r?\n(?:ext-.*\r?\n)*oid sha256:\w+\r?\nsize \d+\s/;
// Control characters that text has no use for, and what stands in for bytes that are not UTF-8.
const ODD_CHARACTER = /[^\P{Cc}\t\n\v\f\r]|\uFFFD/gu;
const MAX_SHARE_OF_ODD_CHARACTERS = 0.1;

/** By blob id. It starts no process if there are none. */
export async function readContents(
  repo: Repo,
  blobs: readonly (string | undefined)[],
  maxBytes = MAX_HELD_BYTES / 4,
): Promise<Map<string | undefined, FileContent>> {
  const ids = unique(blobs).filter((id) => id !== undefined);
  const contents = new Map<string | undefined, FileContent>();
  let room = MAX_HELD_BYTES;
  await streamBlobs(repo, ids, (index, size) => {
    const fits = size <= Math.min(maxBytes, room);
    const parts: Buffer[] = [];
    return {
      write: (bytes) => fits && parts.push(bytes),
      end() {
        const content: FileContent = fits ? contentOf(Buffer.concat(parts)) : { kind: "too-large" };
        if (content.kind === "text") room -= size;
        contents.set(ids[index], content);
      },
    };
  });
  return contents;
}

/** git takes any file with a NUL for binary. Here it is text all the same if nearly all of it reads as text. */
function contentOf(bytes: Buffer): FileContent {
  if (bytes.length <= MAX_LFS_POINTER_BYTES && LFS_POINTER.test(`${bytes}\n`)) return { kind: "lfs" };
  // This comes first, or a byte-order mark in front of a script would turn its code into other characters.
  if (!bytes.includes(0) || readsAsText(bytes.toString())) return { kind: "text", bytes };
  const text = decodeUtf16(bytes);
  // Half a surrogate pair would be lost in UTF-8.
  if (text === undefined || /\p{Cs}/u.test(text) || !readsAsText(text)) return { kind: "binary" };
  return { kind: "text", bytes: Buffer.from(text.slice(1)), utf16: bytes[0] === 0xff ? "UTF-16LE" : "UTF-16BE" };
}

function readsAsText(text: string): boolean {
  let allowed = text.length * MAX_SHARE_OF_ODD_CHARACTERS;
  for (const _ of text.matchAll(ODD_CHARACTER)) if (--allowed < 0) return false;
  return true;
}
