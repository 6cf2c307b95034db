import type { FullPolicy } from "../../config/policy-keys.ts";
import type { Chain } from "../../gate/chain.ts";
import type { Fit } from "../../gate/gate-case.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import type { ForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import { unique } from "../../support/collections.ts";
import type { Comparison, PresentChange } from "./compare-change.ts";
import { compareChange, isSameChange, readPresentChange } from "./compare-change.ts";
import { hadSoundGuidance } from "./guidance.ts";
export interface FitTerms {
  head: string;
  /** Where the branch starts. Without it, a chain is taken to start where it says. */
  start?: string;
  /** On the default branch, where the unpushed commits start. A change may start there too, as after a pull. */
  pushed?: string;
  policy: Pick<FullPolicy, "carry_reviews">;
}

/** A chain that does not cover the head, and how its change differs if some of it can be carried. */
export interface NearChain {
  chain: Chain;
  /** Where the branch starts, if that is known. */
  start?: string;
  comparison?: Comparison;
}

type Compare = (chain: Chain, base: string) => Promise<Comparison | undefined>;

/** The newest of the chains that covers the head, by its commits or by its change. If none does, how each falls short. */
export async function fitChain(
  repo: Repo,
  chains: readonly Chain[],
  terms: FitTerms,
): Promise<{ fit: Fit; near?: undefined } | { fit?: undefined; near: NearChain[] }> {
  const changes = new Map<string, Promise<PresentChange>>();
  const compare: Compare = async (chain, base) => {
    const present = changes.get(base) ?? readPresentChange(repo, { base, head: terms.head });
    changes.set(base, present);
    return compareChange(repo, chain, await present);
  };
  const near: NearChain[] = [];
  for (const chain of chains) {
    const found = (await fitByCommits(chain, terms, compare)) ?? (await fitByChange(repo, chain, terms, compare));
    if ("kind" in found) return { fit: found };
    near.push(found);
  }
  return { near };
}

async function fitByCommits(chain: Chain, { head, start }: FitTerms, compare: Compare): Promise<Fit | undefined> {
  const { base } = chain.opening.round;
  if (chain.tip.round.head !== head || (start ?? base) !== base) return undefined;
  // Only a partial round relies on fingerprints to cover the rest.
  const isTrue = chain.opening === chain.candidate || isSameChange(await compare(chain, base));
  return { kind: isTrue ? "by-commits" : "misrecorded", chain };
}

async function fitByChange(
  repo: Repo,
  chain: Chain,
  { head, start, pushed, policy }: FitTerms,
  compare: Compare,
): Promise<Fit | NearChain> {
  if (!policy.carry_reviews) return { chain, start };
  const [base, tip] = [chain.opening.round.base, chain.tip.round.head];
  const inHead = start ? new Set() : await commitsContainedIn(repo, head, [base, tip]);
  const starts = unique(start ? [start] : [...(inHead.has(base) ? [base] : []), ...(pushed ? [pushed] : [])]);
  let comparison: Comparison | undefined;
  for (const from of starts) {
    const found = await compare(chain, from);
    comparison = found?.same.length && (await hadSoundGuidance(repo, chain, from)) ? found : undefined;
    if (isSameChange(comparison)) return { kind: "carried", chain };
  }
  return { chain, start: inHead.has(tip) ? undefined : starts.at(-1), comparison };
}

export function findPushedStart(fork: ForkPoint | undefined, head: string): string | undefined {
  return fork && "commit" in fork && fork.isOnBranch && fork.commit !== head ? fork.commit : undefined;
}
