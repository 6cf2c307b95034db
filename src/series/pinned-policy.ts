import { loadProject } from "../config/load-project.ts";
import type { ProjectConfig } from "../config/project-config.ts";
import type { Round } from "../formats/schemas/round.ts";
import type { Chain } from "../gate/chain.ts";
import { findLooseness, pinPolicy } from "../gate/policy.ts";
import { commitsContainedIn, findMergeBase, isAncestor } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { ignoreUserError } from "../support/errors.ts";
/**
 * The policy that a head is held to: the keys at `commit`, with the documents of their merge base, so that editing a
 * document there does not undo every open review. If the merge base lacks one of them, they are all taken at `commit`.
 */
export async function loadPinnedProject(repo: Repo, commit: string, head: string): Promise<ProjectConfig> {
  const atTip = await loadProject(repo, commit);
  const hasDocuments = atTip.rules.length + atTip.criteria.length > 0;
  const mergeBase = hasDocuments ? await findMergeBase(repo, head, [commit]) : undefined;
  return (mergeBase && (await loadWithDocumentsAt(repo, commit, mergeBase))) || atTip;
}

/**
 * How each round of a chain was looser than the policy at `commit`. Its documents may be those of that commit, of the
 * merge base, or of an earlier merge base at which it was held.
 */
export async function findLooseRounds(
  repo: Repo,
  chain: Chain,
  commit: string,
  head: string,
): Promise<Map<RecordedRound, string[]>> {
  const loose = new Map<RecordedRound, string[]>();
  const pinned = pinPolicy(await loadPinnedProject(repo, commit, head));
  for (const recorded of chain.rounds) {
    const looseness = findLooseness(recorded.round, pinned);
    if (looseness.length > 0 && !(await hadEarlierDocuments(repo, recorded.round, chain, commit)))
      loose.set(recorded, looseness);
  }
  return loose;
}

async function hadEarlierDocuments(repo: Repo, round: Round, chain: Chain, commit: string): Promise<boolean> {
  const start = round.guidance_from ?? chain.candidate.round.base;
  const sources = [commit, start, ...(round.policy_from ? [round.policy_from] : [])];
  const inHistory = await commitsContainedIn(repo, commit, sources);
  for (const source of inHistory) {
    // --policy-from could name any old commit. It counts only if it is no older than where the branch started.
    if (source !== commit && !(inHistory.has(start) && (await isAncestor(repo, start, source)))) continue;
    const project = await loadWithDocumentsAt(repo, commit, source);
    if (project && findLooseness(round, pinPolicy(project)).length === 0) return true;
  }
  return false;
}

function loadWithDocumentsAt(repo: Repo, commit: string, documentsAt: string): Promise<ProjectConfig | undefined> {
  return loadProject(repo, commit, documentsAt).catch(ignoreUserError);
}
