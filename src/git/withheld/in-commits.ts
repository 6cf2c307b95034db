// Applies the rule of find-withheld.ts to the commits that an implementer or a hook has made.

import { unique } from "../../support/collections.ts";
import { findCommit, listParents } from "../commits.ts";
import type { Range } from "../diff.ts";
import { listChangedFiles } from "../file-versions.ts";
import type { Repo } from "../repository.ts";
import { emptyCommit, snapshotTree, treeWithVersions } from "../snapshot.ts";
import { findWithheld, type WithheldFile } from "./find-withheld.ts";
import { findIgnoredInTree, isRuleFile } from "./ignore-rules.ts";

/** What the commits after `since`, or else all commits, should have withheld, even if a later one has removed it. */
export async function findWithheldInCommits(
  repo: Repo,
  since: string | undefined,
  tip = "HEAD",
): Promise<WithheldFile[]> {
  const head = (await findCommit(repo, tip))?.id;
  if (!head || head === since) return [];
  const base = since ?? (await emptyCommit(repo)).id;
  const sinceBase = ["--topo-order", head, "--not", base];
  // What a remote has, as after a pull, was not made here. Each pull's tip is the head or a parent of an own commit.
  const [all, own] = await Promise.all([listParents(repo, sinceBase), listParents(repo, [...sinceBase, "--remotes"])]);
  const pulled = unique([head, ...[...own.values()].flat()]).filter((id) => all.has(id) && !own.has(id));
  for (const [id, parents] of own) {
    if (parents.length > 1) continue;
    const withheld = await findWithheldUnlessPulled(repo, { base, head: id }, pulled);
    if (withheld.length > 0) return withheld;
  }
  return tip === "HEAD" ? findExposedByCommits(repo, { base, head }, pulled) : [];
}

/** Leaves out what any of the `pulled` commits has brought. The ignore rules that count are still those of the base. */
async function findWithheldUnlessPulled(repo: Repo, { base, head }: Range, pulled: string[]): Promise<WithheldFile[]> {
  let withheld = await findWithheld(repo, base, head);
  for (const commit of pulled) {
    if (withheld.length === 0) break;
    const rules = (await listChangedFiles(repo, { base, head: commit }))
      .filter(({ path }) => isRuleFile(path))
      .map(({ rawPath, before }) => ({ rawPath, version: before }));
    const sincePull = await findWithheld(repo, await treeWithVersions(repo, commit, rules), head);
    const paths = new Set(sincePull.map(({ path }) => path));
    withheld = withheld.filter(({ path }) => paths.has(path));
  }
  return withheld;
}

/** The files on disk that committed rules no longer ignore. The next checkpoint would take them for new work. */
async function findExposedByCommits(repo: Repo, { base, head }: Range, pulled: string[]): Promise<WithheldFile[]> {
  if (!(await listChangedFiles(repo, { base, head })).some(({ path }) => isRuleFile(path))) return [];
  const withheld = await findWithheldUnlessPulled(repo, { base, head: await snapshotTree(repo, "worktree") }, pulled);
  const untracked = withheld.filter(({ version }) => version === "");
  const onceIgnored = await findIgnoredInTree(repo, base, untracked);
  const stillIgnored = new Set(await findIgnoredInTree(repo, head, onceIgnored));
  return onceIgnored.filter((file) => !stillIgnored.has(file));
}
