export type Side = "head" | "base";

export interface LineRange {
  from: number;
  to: number;
}

/** One way to read `[prefix]path[:line[-line]]`. */
export interface Reference {
  /** Set by the prefix. `./` means the head. */
  side?: Side;
  path: string;
  lines?: LineRange;
}

// No real path is longer, and it bounds the work on any input.
export const MAX_REFERENCE_LENGTH = 5000;
const WITH_LINES = /^(.+?):(\d+)(?:[-–](\d+))?(?=[\s,;]|$)/;
const PREFIXES: [string, Side][] = [
  ["head/", "head"],
  ["./", "head"],
  ["base/", "base"],
];

/** The readings to try, in order. None if the lines make no sense. Only a location may name the base. */
export function parseReference(text: string, use: "location" | "link"): Reference[] {
  const trimmed = text.trim().slice(0, MAX_REFERENCE_LENGTH);
  const [, path, from, to = from] = WITH_LINES.exec(trimmed) ?? [];
  if (path === undefined) {
    const [firstWord = ""] = trimmed.split(/\s/, 1);
    return [...new Set([trimmed, firstWord])].filter(Boolean).map((reading) => removePrefix(reading, use));
  }
  const lines = { from: Number(from), to: Number(to) };
  return lines.from >= 1 && lines.to >= lines.from ? [{ ...removePrefix(path, use), lines }] : [];
}

/** The side and lines of a location that was found readable, for showing it beside the code. */
export function placeOf(location: string): Pick<Reference, "side" | "lines"> {
  const [reference] = parseReference(location, "location");
  return { side: reference?.side, lines: reference?.lines };
}

function removePrefix(path: string, use: "location" | "link"): Reference {
  const [prefix = "", side] =
    PREFIXES.find(([start, side]) => path.startsWith(start) && (side === "head" || use === "location")) ?? [];
  return { side, path: path.slice(prefix.length) };
}
