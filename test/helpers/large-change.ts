import type { Files } from "./project.ts";

export const SMALL_PACKETS = { max_packet_bytes: 40_000 };

export const filler = (bytes: number) => "a line of filler, which is forty bytes.\n".repeat(bytes / 40);

/** One part for each folder, for a reviewer with `SMALL_PACKETS`. */
export function threeParts(marks: Record<string, string> = {}): Files {
  return Object.fromEntries(["a", "b", "c"].map((name) => [`${name}/f.js`, filler(20_000) + (marks[name] ?? "")]));
}
