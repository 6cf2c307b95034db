import path from "node:path";
import type { DocumentRecord } from "../formats/schemas/round.ts";
import { uniqueBy } from "../support/collections.ts";
import { parseReference, type Reference, type Side } from "./reference.ts";
import { respellLocation } from "./respell-location.ts";

/** What a location may name. */
export interface Places {
  /** Every file and folder of each tree. */
  head: ReadonlySet<string>;
  base: ReadonlySet<string>;
  documents: readonly DocumentRecord[];
}

export function pathsWithFolders(files: readonly { path: string }[]): Set<string> {
  const paths = new Set<string>();
  for (const file of files) {
    for (let name = file.path; name !== "." && !paths.has(name); name = path.posix.dirname(name)) paths.add(name);
  }
  return paths;
}

/**
 * A location in our own spelling, with the path or document name that it stands for ("" for the root).
 * One that cannot be read stays as it was written, and has no path.
 */
export function readLocation(written: string, places: Places): { location: string; path?: string } {
  const readings = [written, ...respellLocation(written)].flatMap((location) =>
    parseReference(location, "location").flatMap((reference) => {
      const path = findTarget(reference, places);
      return path === undefined ? [] : { location, path, lines: reference.lines };
    }),
  );
  // As written, "src/a.js line 2" is readable too, but only as a whole file.
  return (
    readings.find(({ path, lines }) => lines && path === readings[0]?.path) ?? readings[0] ?? { location: written }
  );
}

function findTarget({ side, path: written }: Reference, places: Places): string | undefined {
  if (written === "") return side && "";
  const name = written.replace(/(?<=.)\/$/, "");
  const sides: Side[] = side ? [side] : ["head", "base"];
  // A model may compose accents differently from the file system that made the name.
  const inTree = [name, name.normalize("NFC"), name.normalize("NFD")].find((form) =>
    sides.some((each) => places[each].has(form)),
  );
  return inTree ?? (side === "base" ? undefined : findDocument(name, places.documents));
}

function findDocument(name: string, documents: readonly DocumentRecord[]): string | undefined {
  const exact = documents.find(
    (document) => document.name === name || (path.isAbsolute(name) && document.source === name),
  );
  const sameFileName = uniqueBy(documents, (document) => document.name).filter(
    (document) => path.basename(document.name) === name,
  );
  return (exact ?? (sameFileName.length === 1 ? sameFileName[0] : undefined))?.name;
}
