import { sha256 } from "../support/hash.ts";
import { formatBytes } from "../support/wording.ts";

/** Anything shorter costs a reviewer little, and stays. */
export const MIN_DATA_BYTES = 4000;

// The payload of a data: URI, or of a picture in a notebook. JSON may have put escapes such as \n into it.
const BASE64 =
  /(?<=;base64,|"(?:image\/(?:png|jpeg|gif|webp|bmp)|application\/pdf)": ?")[A-Za-z\d+/=\\]*[A-Za-z\d+/=]/g;

export interface ShortenedPatch {
  patch: Buffer;
  /** Something was left out of an added or deleted line, and not only out of the lines around them. */
  hidesChange: boolean;
}

/** Puts a mark in the place of each long run of base64. The rest of its line stays. */
export function leaveOutBase64(patch: Buffer): ShortenedPatch {
  const mayHoldData =
    patch.length > MIN_DATA_BYTES && [";base64,", '"image/', '/pdf"'].some((sign) => patch.includes(sign));
  if (!mayHoldData) return { patch, hidesChange: false };
  let hidesChange = false;
  const shorten = (line: string) =>
    line.replace(BASE64, (data) => {
      if (data.length < MIN_DATA_BYTES) return data;
      hidesChange ||= !line.startsWith(" ");
      return markFor(data);
    });
  const text = patch.toString("latin1").split("\n").map(shorten).join("\n");
  return { patch: Buffer.from(text, "latin1"), hidesChange };
}

/** The digest shows whether two marks stand for the same data. */
export function markFor(data: string): string {
  return `[${formatBytes(data.length)} of embedded data left out, digest ${sha256(data).slice(0, 12)}]`;
}
