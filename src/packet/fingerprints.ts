import type { Fingerprint } from "../formats/schemas/round.ts";
import type { Range, RawChange } from "../git/diff.ts";
import { listRawChanges, touchedPaths } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { groupBy } from "../support/collections.ts";
import { sha256 } from "../support/hash.ts";
import { readContents } from "./contents.ts";
import { BINARY_LINE, readSections, splitRetyped } from "./sections.ts";

const HUNK_NUMBERS = /(?<=^|\n)@@ -(\d+)(?:,(\d+))? \+[\d,]+ @@/g;

export async function fingerprintRange(repo: Repo, range: Range): Promise<Fingerprint[]> {
  return takeFingerprints(repo, range, await listRawChanges(repo, range));
}

export function pathsOfFingerprints(files: readonly Fingerprint[]): string[] {
  return touchedPaths(files.map(({ path, renamed_from }) => ({ path, oldPath: renamed_from ?? path })));
}

/** A fingerprint of each of a range's changes. Hunks take reading the file, so they are digested only where `wantsHunks` says. */
export async function takeFingerprints(
  repo: Repo,
  range: Range,
  changes: readonly RawChange[],
  wantsHunks: (change: RawChange) => boolean = () => true,
): Promise<Fingerprint[]> {
  const inPatch = changes.flatMap(splitRetyped);
  // An added or a deleted file has no line numbers that could differ, so its ids say it all.
  const wanted = inPatch.map((change) => Boolean(change.oldBlob && change.newBlob) && wantsHunks(change));
  const oldBlobs = inPatch.flatMap(({ oldBlob }, index) => (wanted[index] ? oldBlob : []));
  const [sections, contents] = await Promise.all([
    oldBlobs.length > 0 ? readSections(repo, range, wanted) : [],
    readContents(repo, oldBlobs),
  ]);
  const patches = new Map(inPatch.map((change, index) => [change, sections[index]?.patch.toString("latin1")]));
  return changes.map((change) => {
    const { path, oldPath, versions, oldBlob } = change;
    const [patch, before] = [patches.get(change), contents.get(oldBlob)];
    const isText = patch && !patch.includes(BINARY_LINE) && before?.kind === "text";
    return {
      path,
      renamed_from: oldPath === path ? undefined : oldPath,
      versions,
      hunks: isText ? digestHunks(change, patch, before.bytes) : undefined,
    };
  });
}

/**
 * Each hunk's line numbers give way to how often its old lines stand earlier in the file. That and the heading which
 * git gives a hunk tell apart two functions that read alike.
 */
function digestHunks({ versions }: RawChange, patch: string, before: Buffer): string {
  const countCopies = copyCounter(before.toString("latin1").split("\n"));
  const [, hunks = ""] = /\n(@@ .*)/s.exec(patch) ?? [];
  const unnumbered = hunks.replace(
    HUNK_NUMBERS,
    (_, first: string, count = "1") => `@@ ${countCopies(Number(first) - 1, Number(count))} @@`,
  );
  return sha256(`${versions.split(" ", 2).join(" ")}\n${unnumbered}`);
}

/** Counts the places before `start` at which the `count` lines from there on stand too. */
function copyCounter(lines: readonly string[]): (start: number, count: number) => number {
  const places = groupBy(lines.keys(), (index) => lines[index]);
  return (start, count) => {
    const run = lines.slice(start, start + count);
    const placesOf = (offset: number) => places.get(run[offset]) ?? [];
    // Only where the rarest of the lines stands, or a long file with many hunks would take quadratic time.
    const rarest = run.reduce(
      (best, _, offset) => (placesOf(offset).length < placesOf(best).length ? offset : best),
      0,
    );
    return placesOf(rarest).filter(
      (place) => place - rarest < start && run.every((line, offset) => lines[place - rarest + offset] === line),
    ).length;
  };
}
