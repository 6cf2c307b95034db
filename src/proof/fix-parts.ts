import type { Finding } from "../formats/schemas/findings.ts";
import { findCommits, followsWithoutMerge, isAncestor } from "../git/commits.ts";
import { type Edit, listEdits } from "../git/edits.ts";
import { blobOf } from "../git/file-versions.ts";
import { type FollowedFile, listFollowedFiles } from "../git/followed-files.ts";
import type { Repo } from "../git/repository.ts";
import { placeOf } from "../ledger/reference.ts";
import { type LineSpan, newSpan, oldSpan, sharedLines } from "./edit-fate.ts";

export type FindingPlace = Pick<Finding, "path" | "location">;

export interface FixPart {
  file: FollowedFile;
  /** Absent if the file was added, deleted, or changed in name or mode alone. */
  edit?: Edit;
  /** The named commit made it, or it is where the finding points. Any other part may be unrelated work. */
  isCertain: boolean;
}

/** The changes between a review and a fix commit that may belong to the fix. */
export async function listFixParts(
  repo: Repo,
  reviewed: string,
  fix: string,
  findings: readonly FindingPlace[],
): Promise<FixPart[]> {
  const parents = await findCommits(repo, [`${fix}^`, `${fix}^2`]);
  const parent = parents.size === 1 ? parents.get(`${fix}^`)?.id : undefined;
  const isOnlyCommit = parent !== undefined && (await isAncestor(repo, parent, reviewed));
  const ownFiles = parent && !isOnlyCommit ? await listFollowedFiles(repo, { base: parent, head: fix }) : [];
  const parts: FixPart[] = [];
  for (const file of await listFollowedFiles(repo, { base: reviewed, head: fix })) {
    const own = ownFiles.find(({ path }) => path === file.path);
    const [edits, ownEdits] = await Promise.all([editsOf(repo, file), own ? editsOf(repo, own) : []]);
    const named = findings.filter(({ path }) => path === file.oldPath).map(spanOf);
    const isCertain = (edit: Edit) =>
      named.some((span) => sharedLines(span, oldSpan(edit)) >= 0) ||
      ownEdits.some((each) => sharedLines(newSpan(each), newSpan(edit)) >= 0);
    for (const edit of edits) parts.push({ file, edit, isCertain: isOnlyCommit || isCertain(edit) });
    if (edits.length === 0) parts.push({ file, isCertain: isOnlyCommit || named.length > 0 || own !== undefined });
  }
  const certain = parts.filter(({ isCertain }) => isCertain);
  if (certain.length === 0) return parts.map((part) => ({ ...part, isCertain: true }));
  // After a merge or a rebase, the rest holds other people's changes too.
  return (await followsWithoutMerge(repo, reviewed, fix)) ? parts : certain;
}

function spanOf({ location }: FindingPlace): LineSpan {
  const { lines } = placeOf(location);
  return lines ? [lines.from - 1, lines.to] : [0, Number.POSITIVE_INFINITY];
}

async function editsOf(repo: Repo, { before, after }: FollowedFile): Promise<Edit[]> {
  return before && after ? listEdits(repo, blobOf(before), blobOf(after)) : [];
}
