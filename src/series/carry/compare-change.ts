import type { Fingerprint, Omission } from "../../formats/schemas/round.ts";
import type { Chain } from "../../gate/chain.ts";
import { findCommits } from "../../git/commits.ts";
import type { Range, RawChange } from "../../git/diff.ts";
import { listRawChanges, touchedPaths } from "../../git/diff.ts";
import type { Repo } from "../../git/repository.ts";
import { kindOfMode, listTree } from "../../git/trees.ts";
import { byPath, isSameFileChange } from "../../ledger/same-change.ts";
import { fingerprintRange, takeFingerprints } from "../../packet/fingerprints.ts";
import { groupBy } from "../../support/collections.ts";
import { findNotReviewed } from "../not-reviewed.ts";

/** The branch's change as it is now. */
export interface PresentChange extends Range {
  files: readonly RawChange[];
}

/** Paths, by how the present change of each compares with the reviewed one. */
export interface Comparison {
  same: string[];
  differing: string[];
  /** Changed in the reviewed change only, and not because the base has taken that change in. */
  withdrawn: string[];
}

export async function readPresentChange(repo: Repo, range: Range): Promise<PresentChange> {
  return { ...range, files: await listRawChanges(repo, range) };
}

/** Undefined if the chain is one of 0.1.0 and its commits are gone, so that nothing says what it reviewed. */
export async function compareChange(repo: Repo, chain: Chain, present: PresentChange): Promise<Comparison | undefined> {
  const files = chain.tip.round.change?.files ?? (await fingerprintFromCommits(repo, chain));
  if (!files) return undefined;
  const reviewed = byPath(files);
  // Most files keep their ids through a rebase, and need not be read.
  const needsHunks = ({ path, versions }: RawChange) => {
    const before = reviewed.get(path);
    return before?.hunks !== undefined && before.versions !== versions;
  };
  const now = await takeFingerprints(repo, present, present.files, needsHunks);
  const bySameness = groupBy(now, (file) => isSameFileChange(file, reviewed.get(file.path)));
  const pathsWhere = (isSame: boolean) => bySameness.get(isSame)?.map(({ path }) => path) ?? [];
  const stillChanged = new Set(touchedPaths(present.files));
  const gone = files.filter(({ path }) => !stillChanged.has(path));
  return {
    same: pathsWhere(true),
    differing: pathsWhere(false),
    withdrawn: await findWithdrawn(repo, gone, present.head),
  };
}

export function isSameChange(comparison: Comparison | undefined): boolean {
  const { same = [], differing = [], withdrawn = [] } = comparison ?? {};
  return same.length > 0 && differing.length + withdrawn.length === 0;
}

/** Reviewers have not seen what was left out, so such a file has to keep its very content. */
export function withoutHunksOf(unseen: readonly Omission[], files: readonly Fingerprint[]): Fingerprint[] {
  const paths = new Set(unseen.map(({ path }) => path));
  return files.map((file) => (paths.has(file.path) ? { ...file, hunks: undefined } : file));
}

async function fingerprintFromCommits(repo: Repo, { opening, tip, steps }: Chain): Promise<Fingerprint[] | undefined> {
  const range = { base: opening.round.base, head: tip.round.head };
  const commits = await findCommits(repo, [range.base, range.head]);
  if (!commits.has(range.base) || !commits.has(range.head)) return undefined;
  const files = await fingerprintRange(repo, range);
  return withoutHunksOf(await findNotReviewed(repo, steps), files);
}

/** A file that the head has just as it was reviewed is not withdrawn: its change was merged, as a stacked parent's is. */
async function findWithdrawn(repo: Repo, gone: readonly Fingerprint[], head: string): Promise<string[]> {
  const entries = new Map((gone.length > 0 ? await listTree(repo, head) : []).map((entry) => [entry.path, entry]));
  const isAsReviewed = ({ path, renamed_from: oldPath, versions }: Fingerprint) => {
    const [, mode = "", , id = ""] = versions.split(" ");
    const entry = entries.get(path);
    if (oldPath !== undefined && entries.has(oldPath)) return false;
    return /^0+$/.test(id) ? !entry : entry?.id === id && entry.kind === kindOfMode(mode);
  };
  return gone.filter((file) => !isAsReviewed(file)).map(({ path }) => path);
}
