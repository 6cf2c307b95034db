import type { AppliedConfig } from "../../formats/schemas/config.ts";
import { listChangedFiles } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { commitSnapshot, treeWithVersions } from "../../git/snapshot.ts";
import { buildDiff, MAX_PACKET_BYTES } from "../../packet/diff.ts";
import { describePaths } from "../shared/wording.ts";
import type { WatchedChange } from "./changes.ts";

// The rest of a packet is for the documents.
const SHARE_OF_DIFF = 0.5;
const MAX_NAMED = 5;

interface Fitted {
  change: WatchedChange;
  /** A sentence that names the files left out, the largest first. None if all fit. */
  problems: string[];
}

/**
 * As much of a subject as a packet holds: its smallest files, and no context. Trying again would not shrink a pull or
 * a data file, and it must not keep the work beside it from its review. Undefined if no file fits.
 */
export async function fitChange(repo: Repo, whole: WatchedChange, config: AppliedConfig): Promise<Fitted | undefined> {
  const { base, head, title } = whole;
  const range = { base: base.tree, head: head.tree };
  const { sizes, changes } = await buildDiff(repo, range, config);
  const limits = config.reviewers.map(({ max_packet_bytes }) => max_packet_bytes ?? Infinity);
  let room = Math.min(MAX_PACKET_BYTES, ...limits) * SHARE_OF_DIFF;
  const [kept, leftOut] = [new Set<string>(), [] as string[]];
  for (const [path, bytes] of [...sizes].sort(([, a], [, b]) => a - b)) {
    room -= bytes;
    if (room >= 0) kept.add(path);
    else leftOut.push(path);
  }
  leftOut.reverse();
  for (const { path, oldPath } of changes) if (kept.has(path)) kept.add(oldPath);
  const versions = (await listChangedFiles(repo, range))
    .filter(({ path }) => kept.has(path))
    .map(({ rawPath, before }) => ({ rawPath, version: before }));
  if (versions.length === 0) return undefined;
  const smallerBase = await commitSnapshot(repo, await treeWithVersions(repo, head.tree, versions));
  return { change: { base: smallerBase, head, title }, problems: describeLeftOut(leftOut) };
}

function describeLeftOut(paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  return [`Too large for the reviewer, and passed over unreviewed: ${describePaths(paths, MAX_NAMED)}.`];
}
