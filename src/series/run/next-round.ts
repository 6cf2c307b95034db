import { isFullyAttended, takeAttendance } from "../../gate/attendance.ts";
import type { Chain } from "../../gate/chain.ts";
import { findGaps } from "../../gate/chain.ts";
import type { Commit } from "../../git/commits.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import { findForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { uniqueBy } from "../../support/collections.ts";
import type { NearChain } from "../carry/fit-chain.ts";
import { findPushedStart, fitChain } from "../carry/fit-chain.ts";
import { findLooseRounds } from "../pinned-policy.ts";
import { findSkippedPaths } from "../skip-paths.ts";
import type { NextRound, RequestedTarget, TargetTerms } from "./target.ts";
import { forkCommit } from "./target.ts";
/** The cheapest round that covers the head. With `carried`, no round is needed, and `step` would review it all anew. */
export async function findNextRound(
  repo: Repo,
  chains: readonly Chain[],
  { base, head }: RequestedTarget,
  { fork, policy, policyFrom }: TargetTerms,
): Promise<{ step: NextRound; carried?: Chain }> {
  const branch = fork && "commit" in fork && !fork.isOnBranch ? fork : undefined;
  const continued = base && (await findContinued(repo, chains, base, head));
  const start = continued ? undefined : (base?.id ?? branch?.commit);
  const { fit, near } = await fitChain(repo, continued ? [continued] : chains, {
    head: head.id,
    start,
    pushed: findPushedStart(fork, head.id),
    policy,
  });
  const candidate = (chain?: Chain): NextRound => ({ stage: "candidate", chain, base: base?.id ?? forkCommit(fork) });
  const isSound = async (chain: Chain) =>
    findGaps(chain.steps).length === 0 &&
    (policy.carry_reviews || chain.opening === chain.candidate) &&
    (!policyFrom || (await findLooseRounds(repo, chain, policyFrom, head.id)).size === 0);

  if (fit?.chain) {
    const { chain, kind } = fit;
    const tip = chain.tip.round;
    const rerunWouldDo = unfinishedRounds(chain).every(({ round }) => round.packet_sha256 === tip.packet_sha256);
    if (kind === "misrecorded" || !rerunWouldDo || !(await isSound(chain))) return { step: candidate(chain) };
    return kind === "carried"
      ? { step: candidate(chain), carried: chain }
      : { step: { stage: tip.stage, base: tip.base, chain } };
  }

  const policyCommit = policyFrom ?? base?.id ?? branch?.tip.id;
  const skipped =
    start && policyCommit && (await findSkippedPaths(repo, { base: start, head: head.id }, policyCommit, policy));
  if (skipped) return { step: { ...candidate(), skipped } };
  // A new round will be joined to the newest chain that ends where it builds on.
  for (const each of uniqueBy(near ?? [], ({ chain }) => chain.tip.round.head)) {
    const step = unfinishedRounds(each.chain).length === 0 && (await continueChain(repo, each, head));
    if (step && (await isSound(each.chain))) return { step };
  }
  return { step: candidate(chains[0]) };
}

/** --base may name where a chain's last round started or ended, and then says nothing of where the branch starts. */
async function findContinued(
  repo: Repo,
  chains: readonly Chain[],
  base: Commit,
  head: Commit,
): Promise<Chain | undefined> {
  const chain = chains.find(({ tip: { round } }) => base.id === (round.head === head.id ? round.base : round.head));
  if (!chain || chain.opening.round.base === base.id) return undefined;
  // The chain may have been merged, and its head be where new work starts.
  const fork = await findForkPoint(repo, head.id);
  return "commit" in fork && fork.commit === base.id && !fork.isOnBranch ? undefined : chain;
}

/** A fixes round for the commits after the chain's, or else a partial round for the files whose change differs. */
async function continueChain(
  repo: Repo,
  { chain, start, comparison }: NearChain,
  head: Commit,
): Promise<NextRound | undefined> {
  const tip = chain.tip.round;
  const descends =
    (!start || start === chain.opening.round.base) && (await commitsContainedIn(repo, head.id, [tip.head])).size > 0;
  if (descends) return tip.head_tree === head.tree ? undefined : { stage: "fixes", base: tip.head, chain };
  // If files were only withdrawn, a partial round would have no diff to show.
  if (!start || !comparison?.differing.length) return undefined;
  const { same: files, withdrawn } = comparison;
  return { stage: "fixes", base: start, chain, carriedFrom: { head: tip.head, files, withdrawn } };
}

export function unfinishedRounds({ rounds }: Chain): RecordedRound[] {
  const attendanceOf = takeAttendance(rounds);
  return rounds.filter((recorded) => !isFullyAttended(attendanceOf(recorded)));
}
