import type { FullPolicy } from "../config/policy-keys.ts";
import { findReviewedFixes } from "../gate/carry.ts";
import { listChains } from "../gate/chain.ts";
import type { Fit } from "../gate/gate-case.ts";
import { commitsContainedIn } from "../git/commits.ts";
import type { ForkPoint } from "../git/fork-point.ts";
import type { Repo } from "../git/repository.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { listFixCommits } from "../ledger/series.ts";
import { findPushedStart, fitChain } from "./carry/fit-chain.ts";
import type { GateRecords } from "./gate-case.ts";
import { findSkippedPaths } from "./skip-paths.ts";

interface HeadTerms {
  /** Undefined if the repository lacks it. */
  head?: string;
  fork?: ForkPoint;
  policy: FullPolicy;
}

/** How a gate's records bear on its head. */
export async function findFit(
  repo: Repo,
  { kind, rounds }: Pick<GateRecords, "kind" | "rounds">,
  { head, fork, policy }: HeadTerms,
): Promise<Fit> {
  // A list is judged up to its last round, and from wherever it starts if that round is at the head.
  const chains = listChains(rounds).slice(0, kind === "list" ? 1 : undefined);
  const [newest] = chains;
  if (!head || !fork) return { kind: "by-commits", chain: newest };
  const branch = "commit" in fork && !fork.isOnBranch ? fork : undefined;
  const start = kind === "list" && newest?.tip.round.head === head ? undefined : branch?.commit;
  const { fit, near } = await fitChain(repo, chains, { head, start, pushed: findPushedStart(fork, head), policy });
  if (fit) return fit;
  const paths = branch && (await findSkippedPaths(repo, { base: branch.commit, head }, branch.tip.id, policy));
  if (paths) return { kind: "skipped", paths };
  const { differing = [], withdrawn = [] } = near[0]?.comparison ?? {};
  return { kind: "by-commits", chain: newest, differing: [...differing, ...withdrawn] };
}

/** The commits of recorded fixes that are part of the head's change. */
export async function findFixesInHead(
  repo: Repo,
  rounds: readonly RecordedRound[],
  fit: Fit,
  head: string,
): Promise<Set<string>> {
  const fixes = listFixCommits(rounds);
  if (fit.kind !== "carried") return commitsContainedIn(repo, head, fixes);
  // The head's own history does not count here: a fix that was committed and reverted leaves the same change.
  const { round } = fit.chain.tip;
  const byGit = round.change ? [] : await commitsContainedIn(repo, round.head, fixes);
  return new Set([...findReviewedFixes(fit.chain, rounds), ...byGit]);
}
