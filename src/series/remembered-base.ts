import type { Stage } from "../formats/vocabulary.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import { findCommit, isAncestor } from "../git/commits.ts";
import type { Fork, ForkPoint } from "../git/fork-point.ts";
import { findForkPoint } from "../git/fork-point.ts";
import { findBranchNamed } from "../git/refs.ts";
import { findDefaultRemote } from "../git/remote.ts";
import type { Repo } from "../git/repository.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { ignoreUserError } from "../support/errors.ts";
/** Where a branch starts when no base is named. */
export async function findUsualFork(repo: Repo, rounds: readonly RecordedRound[], head: string): Promise<ForkPoint> {
  return (await findRememberedFork(repo, rounds, head)) ?? findForkPoint(repo, head);
}

/**
 * The start on the branch that an earlier --base named, as long as that is nearer than the one on the default branch.
 * It is not once a stacked parent has been merged, or is gone. The gate's verdict never rests on this memory, or a
 * branch could choose how little of it has to be reviewed.
 */
export async function findRememberedFork(
  repo: Repo,
  rounds: readonly RecordedRound[],
  head: string,
): Promise<Fork | undefined> {
  const branch = rememberedBranchOf(rounds);
  const forkOn = (name: string) => findForkPoint(repo, head, name).catch(ignoreUserError);
  // Another clone may have the branch only on its remote.
  const named = branch && ((await forkOn(branch)) ?? (await forkOn(`${await findDefaultRemote(repo)}/${branch}`)));
  if (!named || "problem" in named || named.isOnBranch) return undefined;
  const usual = await findForkPoint(repo, head);
  const isNearer =
    "problem" in usual || (usual.commit !== named.commit && (await isAncestor(repo, usual.commit, named.commit)));
  return isNearer ? named : undefined;
}

/** The branch for a new round to remember. A --base that names another start by its commit ends the memory. */
export async function findBranchToRemember(
  repo: Repo,
  rounds: readonly RecordedRound[],
  asked: string | undefined,
  { stage, start, head }: { stage: Stage; start: string; head: string },
): Promise<string | undefined> {
  const branch = rememberedBranchOf(rounds);
  if (asked === undefined || !isCodeStage(stage)) return branch;
  const named = await findCommit(repo, asked);
  const branchNamed = named?.id === start ? await findBranchNamed(repo, asked) : undefined;
  if (branchNamed || !branch) return branchNamed;
  return (await findRememberedFork(repo, rounds, head))?.commit === start ? branch : undefined;
}

function rememberedBranchOf(rounds: readonly RecordedRound[]): string | undefined {
  return rounds.at(-1)?.round.base_branch;
}
