import { findCommits, followsWithoutMerge, isAncestor, listMergesSince } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { isTest } from "../packet/parts/related-files.ts";
import { type FindingPlace, type FixPart, listFixParts } from "./fix-parts.ts";
import { traceFix } from "./trace-fix.ts";

/** Commit ids: where the finding was made, where it was fixed, and where the branch is now. */
export interface FixHistory {
  reviewed: string;
  fix: string;
  head: string;
}

/**
 * Whether some of what a fix changed is gone from the head, through a revert, a rebase or a merge.
 * An ordinary later commit may rework those lines: a round of its own reviews that, with the finding in view.
 */
export async function isFixLost(
  repo: Repo,
  { reviewed, fix, head }: FixHistory,
  findings: readonly FindingPlace[],
): Promise<boolean> {
  if (fix === head) return false;
  const existing = await findCommits(repo, [reviewed, fix]);
  // Without the commits, nothing shows that a rebase has kept the fix.
  if (!existing.has(fix) || !existing.has(reviewed))
    return !existing.has(fix) || !(await followsWithoutMerge(repo, fix, head));
  const parts = await listFixParts(repo, reviewed, fix, findings);
  const traceTo = (commit: string) => traceFix(repo, parts, { base: fix, head: commit });
  const traces = await traceTo(head);
  const isUndone = (part: FixPart) => traces.get(part)?.fate === "undone";
  if (parts.some((part) => part.isCertain && isUndone(part))) return true;
  // The named commit may hold only the test. Then the fix was somewhere in the rest.
  const inCode = parts.filter(({ file }) => !isTest(file.path));
  const isOfTest = findings.some(({ path }) => isTest(path ?? ""));
  if (!isOfTest && inCode.length > 0 && inCode.every(isUndone)) return true;
  const changed = [...traces].filter(([, { fate }]) => fate !== "kept");
  if (changed.length === 0) return false;
  // A rebase leaves no trace of who changed the lines, so it matters only whether a conflict can have.
  if (!(await isAncestor(repo, fix, head)))
    return changed.some(([, { fate, isAsReviewed }]) => fate === "reworked" || !isAsReviewed);
  for (const { merge, parent } of await listMergesSince(repo, fix, head)) {
    const [before, after] = await Promise.all([traceTo(parent), traceTo(merge)]);
    const isChangedByMerge = (part: FixPart) =>
      (part.isCertain || before.get(part)?.fate !== "undone") &&
      (after.get(part)?.fate ?? "kept") !== "kept" &&
      after.get(part)?.text !== before.get(part)?.text;
    if (changed.some(([part]) => isChangedByMerge(part))) return true;
  }
  return false;
}
