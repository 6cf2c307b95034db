import type { Fingerprint } from "../formats/schemas/round.ts";
import type { RawChange } from "../git/diff.ts";
import type { ContentPair } from "../git/diff-contents.ts";
import { diffContents } from "../git/diff-contents.ts";
import type { Repo } from "../git/repository.ts";
import { groupBy } from "../support/collections.ts";
import { sha256 } from "../support/hash.ts";
import { readContents } from "./contents.ts";

const HUNK_NUMBERS = /(?<=^|\n)@@ -(\d+)(?:,(\d+))? \+[\d,]+ @@/g;

/** A fingerprint of each change. Hunks take reading the file, so they are digested only where `wantsHunks` says. */
export async function takeFingerprints(
  repo: Repo,
  changes: readonly RawChange[],
  wantsHunks: (change: RawChange) => boolean = () => true,
): Promise<Fingerprint[]> {
  // An added or a deleted file has no line numbers that could differ, so its ids say it all.
  const edited = changes.filter((change) => change.oldBlob && change.newBlob && wantsHunks(change));
  const contents = await readContents(
    repo,
    edited.flatMap(({ oldBlob, newBlob }) => [oldBlob, newBlob]),
  );
  const pairs = new Map<RawChange, ContentPair>();
  for (const change of edited) {
    const [before, after] = [contents.get(change.oldBlob), contents.get(change.newBlob)];
    if (before?.kind === "text" && after?.kind === "text" && !before.utf16 && !after.utf16)
      pairs.set(change, { before: before.bytes, after: after.bytes });
  }
  const hunks = await diffContents(repo, [...pairs.values()]);
  return changes.map((change) => {
    const { path, oldPath, versions } = change;
    const pair = pairs.get(change);
    return {
      path,
      renamed_from: oldPath === path ? undefined : oldPath,
      versions,
      hunks: pair && digestHunks(change, hunks.get(pair), pair.before),
    };
  });
}

/**
 * Each hunk's line numbers give way to how often its old lines stand earlier in the file. That and the heading which
 * git gives a hunk tell apart two functions that read alike.
 */
function digestHunks({ versions }: RawChange, hunks: Buffer | undefined, before: Buffer): string {
  const countCopies = copyCounter(before.toString("latin1").split("\n"));
  const unnumbered = hunks
    ?.toString("latin1")
    .replace(HUNK_NUMBERS, (_, first: string, count = "1") => `@@ ${countCopies(Number(first) - 1, Number(count))} @@`);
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
