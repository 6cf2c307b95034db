import type { FullPolicy } from "../../config/policy-keys.ts";
import type { Chain } from "../../gate/chain.ts";
import type { Fit } from "../../gate/gate-case.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import type { ForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import type { Comparison, PresentChange } from "./compare-change.ts";
import { compareChange, isSameChange, readPresentChange } from "./compare-change.ts";
import { hadSoundGuidance } from "./guidance.ts";
export interface FitTerms {
  head: string;
  /** Where the branch starts. Without it, a chain is taken to start where it says. */
  start?: string;
  /** On the default branch, where the unpushed commits start. It stands for `start` once a chain's commits are rewritten. */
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

/** The newest of the chains that covers the head, by its commits or by its change. If none does, how each falls short. */
export async function fitChain(
  repo: Repo,
  chains: readonly Chain[],
  { head, start: named, pushed, policy }: FitTerms,
): Promise<{ fit: Fit; near?: undefined } | { fit?: undefined; near: NearChain[] }> {
  const changes = new Map<string, Promise<PresentChange>>();
  async function compareFrom(base: string, chain: Chain): Promise<Comparison | undefined> {
    const present = changes.get(base) ?? readPresentChange(repo, { base, head });
    changes.set(base, present);
    return compareChange(repo, chain, await present);
  }
  const near: NearChain[] = [];
  for (const chain of chains) {
    const { opening, candidate, tip } = chain;
    const isRewritten = pushed !== undefined && (await commitsContainedIn(repo, head, [tip.round.head])).size === 0;
    const start = named ?? (isRewritten ? pushed : undefined);
    const base = start ?? opening.round.base;
    const hasCommits = tip.round.head === head && base === opening.round.base;
    if (hasCommits && opening === candidate) return { fit: { kind: "by-commits", chain } };
    const isComparable =
      (hasCommits || policy.carry_reviews) && (start || (await commitsContainedIn(repo, head, [base])).size > 0);
    const comparison = isComparable ? await compareFrom(base, chain) : undefined;
    const isSame = comparison !== undefined && isSameChange(comparison);
    if (hasCommits) return { fit: { kind: isSame ? "by-commits" : "misrecorded", chain } };
    const mayCarry = comparison?.same.length && (await hadSoundGuidance(repo, chain, base));
    if (mayCarry && isSame) return { fit: { kind: "carried", chain } };
    near.push({ chain, start, comparison: mayCarry ? comparison : undefined });
  }
  return { near };
}

export function findPushedStart(fork: ForkPoint | undefined, head: string): string | undefined {
  return fork && "commit" in fork && fork.isOnBranch && fork.commit !== head ? fork.commit : undefined;
}
