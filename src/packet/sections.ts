import type { RawChange } from "../git/diff.ts";
import { type Range, streamPatch } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { MAX_HELD_BYTES } from "./contents.ts";

// Lines of content start with a space, "+" or "-", so only a file's header can look like this.
const FILE_START = Buffer.from("\ndiff --git ");

export const BINARY_LINE = "\nBinary files ";

/** One file's part of git's patch. */
export interface Section {
  /** Empty in every section if the patch is far too large for any packet. */
  patch: Buffer;
  size: number;
}

/** The patch, file by file. `wanted` has an entry for each section, and those that are not wanted come back empty. */
export async function readSections(repo: Repo, range: Range, wanted: readonly boolean[]): Promise<Section[]> {
  const sections = wanted.map(() => ({ parts: [] as Buffer[], size: 0 }));
  let total = 0;
  const splitter = splitSections((index, bytes) => {
    const section = wanted[index] && sections[index];
    if (!section) return;
    section.size += bytes.length;
    total += bytes.length;
    if (total <= MAX_HELD_BYTES) section.parts.push(bytes);
  });
  await streamPatch(repo, range, splitter.write);
  // Leaving out the wrong section would hide code from its review.
  if (splitter.end() !== wanted.length) throw new Error("The patch does not match the list of changed files.");
  // A patch that was cut off could shrink to fit a packet once its embedded data is left out.
  const isComplete = total <= MAX_HELD_BYTES;
  return sections.map(({ parts, size }) => ({ patch: Buffer.concat(isComplete ? parts.splice(0) : []), size }));
}

/** The changes that a file's sections stand for. git shows one that became a symlink, or the reverse, as a deletion and an addition. */
export function splitRetyped<T extends RawChange>(change: T): T[] {
  return change.status === "retyped"
    ? [
        { ...change, newBlob: undefined },
        { ...change, oldBlob: undefined },
      ]
    : [change];
}

/** Hands on a streamed patch with the number of the file section that each part belongs to. */
function splitSections(onBytes: (section: number, bytes: Buffer) => void) {
  let section = 0;
  let heldBack: Buffer = Buffer.alloc(0);
  return {
    write(chunk: Buffer): void {
      let rest = Buffer.concat([heldBack, chunk]);
      for (let at = rest.indexOf(FILE_START); at !== -1; at = rest.indexOf(FILE_START)) {
        onBytes(section++, rest.subarray(0, at + 1));
        rest = rest.subarray(at + 1);
      }
      // The end of this chunk may be the beginning of a header.
      const safe = Math.max(0, rest.length - FILE_START.length);
      onBytes(section, rest.subarray(0, safe));
      heldBack = rest.subarray(safe);
    },
    /** Returns the number of sections. */
    end(): number {
      if (heldBack.length === 0) return 0;
      onBytes(section, heldBack);
      return section + 1;
    },
  };
}
