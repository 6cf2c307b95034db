import { type Chain, listChains } from "../../../gate/chain.ts";
import { commitsContainedIn, findMergeBase } from "../../../git/commits.ts";
import type { Repo } from "../../../git/repository.ts";
import { readSeries } from "../../../ledger/read-series.ts";
import { Refusal } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { listAll } from "../api.ts";
import type { PullRequest } from "../pull-request.ts";
import { type Branches, branchesOf, fetchTips, type PullTips } from "./branches.ts";
import type { PullCase } from "./open-case.ts";

export type OtherPull = PullTips & Pick<Branches, "number">;

/** The other open pull requests that have this one's series, as two from one branch do. */
export async function fetchSharingPulls(
  pull: PullRequest,
  { repo, branches: own }: PullCase,
  host: Host,
): Promise<OtherPull[]> {
  const all = (await listAll(pull, `/repos/${pull.repository}/pulls`, host)).map(branchesOf);
  const sharing = all.filter(({ number, series, isOpen }) => isOpen && series === own.series && number !== own.number);
  const others: OtherPull[] = [];
  for (const other of sharing) others.push({ number: other.number, ...(await fetchTips(repo, other)) });
  return others;
}

/**
 * Refuses a round that reviewed another pull request's change and not this one's. A round that fits none, as after a
 * rebase or a change of base, is let through: its findings may block here, and could be closed nowhere else.
 */
export async function refuseForeignRound(round: string, own: PullCase, others: readonly OtherPull[]): Promise<void> {
  const { repo, folder } = own;
  const chain = listChains(readSeries(folder).rounds).find(({ rounds }) => rounds.some(({ name }) => name === round));
  if (!chain || others.length === 0 || (await isReviewOf(repo, chain, own))) return;
  for (const other of others) {
    if (await isReviewOf(repo, chain, other))
      throw new Refusal(`${round} is a review of pull request ${other.number}.`, { hint: "Post the command there." });
  }
}

async function isReviewOf(repo: Repo, { opening: { round } }: Chain, { base, head }: PullTips): Promise<boolean> {
  const isInHead = (await commitsContainedIn(repo, head, [round.head])).has(round.head);
  return isInHead && (await findMergeBase(repo, round.head, [base])) === round.base;
}
