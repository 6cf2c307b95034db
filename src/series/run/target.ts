import { isCodeStage, type Stage } from "../../formats/vocabulary.ts";
import { isFullyAttended, takeAttendance } from "../../gate/attendance.ts";
import { type Chain, findChain, findGaps } from "../../gate/chain.ts";
import { findLooseness, type PinnedPolicy } from "../../gate/policy.ts";
import { type Commit, findCommit, isAncestor, resolveCommit } from "../../git/commits.ts";
import { type ForkPoint, findForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import type { StageAndRange } from "../../ledger/series.ts";
import { hasSameStageAndRange, type RecordedRound, type Series } from "../../ledger/series.ts";
import { Refusal } from "../../support/errors.ts";
import { shortId } from "../../support/wording.ts";

/** What a run reviews. */
export interface Target {
  stage: Stage;
  base: Commit;
  head: Commit;
  /** The latest round with the same stage, base and head. */
  repeats?: RecordedRound;
}

export interface RequestedTarget {
  stage?: Stage;
  base?: Commit;
  head: Commit;
  /** With --policy-from, a chain that was reviewed under looser terms cannot be continued. */
  pinned?: PinnedPolicy;
}

/** Fills in the stage and the base that were left out. */
export async function chooseTarget(repo: Repo, series: Series, requested: RequestedTarget): Promise<Target> {
  const { head, pinned } = requested;
  const found = findChain(series.rounds);
  const chain =
    pinned && found?.rounds.some(({ round }) => findLooseness(round, pinned).length > 0) ? undefined : found;
  const fork = requested.base ? undefined : await findForkPoint(repo, head.id);
  const { stage, base: baseId } = requested.stage
    ? { stage: requested.stage, base: requested.base?.id ?? defaultBase(requested.stage, series, found, head, fork) }
    : ((await continueChain(repo, chain, requested, fork)) ?? {
        stage: "candidate" as const,
        base: requested.base?.id ?? forkCommit(fork),
      });
  const range = { stage, base: baseId, head: head.id };
  if (stage === "fixes") refuseGap(found, range);
  const earlier = stage === "fixes" ? (found?.rounds ?? []) : series.rounds;
  const repeats = earlier.findLast(({ round }) => hasSameStageAndRange(round, range));
  const ifGone = "Name another --base, or run: spar run --stage candidate";
  const base = requested.base?.id === baseId ? requested.base : await resolveCommit(repo, baseId, "The base", ifGone);
  return { stage, base, head, repeats };
}

/** A rerun of the chain's last round, or a fixes round after it. Undefined if the change needs a new candidate. */
async function continueChain(
  repo: Repo,
  chain: Chain | undefined,
  { base, head }: RequestedTarget,
  fork: ForkPoint | undefined,
) {
  if (!chain || findGaps(chain.steps).length > 0) return undefined;
  const tip = chain.tip.round;
  const start = chain.candidate.round.base;
  const startHolds = base ? base.id === start : !fork || "problem" in fork || fork.isOnBranch || fork.commit === start;
  const attendanceOf = takeAttendance(chain.rounds);
  const unfinished = chain.rounds.filter((recorded) => !isFullyAttended(attendanceOf(recorded)));
  if (tip.head === head.id && (startHolds || base?.id === tip.base)) {
    const rerunWouldDo = unfinished.every(({ round }) => round.packet_sha256 === tip.packet_sha256);
    return rerunWouldDo ? { stage: tip.stage, base: tip.base } : undefined;
  }
  if (!(startHolds || base?.id === tip.head) || unfinished.length > 0 || tip.head_tree === head.tree) return undefined;
  const descends = (await findCommit(repo, tip.head)) && (await isAncestor(repo, tip.head, head.id));
  return descends ? { stage: "fixes" as const, base: tip.head } : undefined;
}

function defaultBase(
  stage: Stage,
  series: Series,
  chain: Chain | undefined,
  head: Commit,
  fork: ForkPoint | undefined,
): string {
  if (stage === "candidate") return forkCommit(fork);
  if (stage === "plan") return fork && "commit" in fork ? fork.commit : head.id;
  const previous = (stage === "fixes" ? chain?.tip : series.rounds.findLast(({ round }) => !isCodeStage(round.stage)))
    ?.round;
  if (!previous) throw noEarlierRound(stage);
  return previous.stage === stage && previous.head === head.id ? previous.base : previous.head;
}

function forkCommit(fork: ForkPoint | undefined): string {
  if (fork && "commit" in fork) return fork.commit;
  throw fork?.problem;
}

function refuseGap(chain: Chain | undefined, range: StageAndRange): void {
  if (!chain) throw noEarlierRound("fixes");
  const { name, round } = chain.tip;
  if (range.base === round.head || hasSameStageAndRange(round, range)) return;
  throw new Refusal(
    `A fixes round must start at ${shortId(round.head)}, where ${name} ended, not at ${shortId(range.base)}.`,
    {
      hint: "Leave --base out, or review the whole change with --stage candidate.",
    },
  );
}

function noEarlierRound(stage: Stage): Refusal {
  const first = stage === "fixes" ? "candidate" : "plan";
  return new Refusal(`A ${stage} round follows a ${first} round, and this series has none.`, {
    hint: `Run: spar run --stage ${first}`,
  });
}
