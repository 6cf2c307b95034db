import type { FullPolicy } from "../../config/policy-keys.ts";
import type { CarriedFrom } from "../../formats/schemas/round.ts";
import { isCodeStage, type Stage } from "../../formats/vocabulary.ts";
import { type Chain, listChains } from "../../gate/chain.ts";
import { type Commit, resolveCommit } from "../../git/commits.ts";
import type { ForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import type { StageAndRange } from "../../ledger/series.ts";
import { hasSameStageAndRange, type RecordedRound, type Series, withSamePacket } from "../../ledger/series.ts";
import { Refusal } from "../../support/errors.ts";
import { shortId } from "../../support/wording.ts";
import { findNextRound } from "./next-round.ts";

/** What a run reviews. */
export interface Target {
  stage: Stage;
  base: Commit;
  head: Commit;
  /** The latest round with the same stage, base and head. */
  repeats?: RecordedRound;
  /** The chain that covers the branch so far. */
  chain?: Chain;
  /** For a partial round: what it takes from the chain. */
  carriedFrom?: CarriedFrom;
  /** For a change that needs no reviewer: its paths. */
  skipped?: string[];
}

/** The chain has reviewed the head's change under other commits. `fresh` is for a run that asks for more than it gave. */
export interface CarriedTarget {
  carried: Chain;
  fresh: Target;
}

export interface RequestedTarget {
  stage?: Stage;
  base?: Commit;
  head: Commit;
}

export interface TargetTerms {
  /** Undefined if --base says where the change starts. */
  fork?: ForkPoint;
  policy: FullPolicy;
  /** A chain that was reviewed under looser terms than at this commit cannot be continued. */
  policyFrom?: string;
}

export type NextRound = Pick<Target, "stage" | "chain" | "carriedFrom" | "skipped"> & { base: string };

/** Fills in the stage and the base that were left out. */
export async function chooseTarget(
  repo: Repo,
  series: Series,
  requested: RequestedTarget,
  terms: TargetTerms,
): Promise<Target | CarriedTarget> {
  const { stage, base, head } = requested;
  const chains = listChains(series.rounds);
  if (stage) {
    const chain = chains.find(({ tip }) => [head.id, base?.id].includes(tip.round.head)) ?? chains[0];
    const step = { stage, chain, base: base?.id ?? defaultBase(stage, series, chain, head, terms.fork) };
    return targetOf(repo, series, requested, step);
  }
  const { step, carried } = await findNextRound(repo, chains, requested, terms);
  const target = await targetOf(repo, series, requested, step);
  return carried ? { carried, fresh: target } : target;
}

async function targetOf(repo: Repo, series: Series, requested: RequestedTarget, step: NextRound): Promise<Target> {
  const { stage, chain } = step;
  const { head } = requested;
  const range = { stage, base: step.base, head: head.id };
  if (stage === "fixes" && !step.carriedFrom) refuseGap(chain, range);
  const earlier = stage === "fixes" ? (chain?.rounds ?? []) : series.rounds;
  const repeats = earlier.findLast(({ round }) => hasSameStageAndRange(round, range));
  const ifGone = "Name another --base, or run: spar run --stage candidate";
  const base =
    requested.base?.id === step.base ? requested.base : await resolveCommit(repo, step.base, "The base", ifGone);
  return { ...step, base, head, repeats, carriedFrom: step.carriedFrom ?? repeats?.round.carried_from };
}

/** The target of a chain's last packet, whose commits the repository may lack. */
export function lastTargetOf(chain: Chain): Target {
  const { stage, base, base_tree, head, head_tree, carried_from } = chain.tip.round;
  return {
    stage,
    base: { id: base, tree: base_tree },
    head: { id: head, tree: head_tree },
    repeats: withSamePacket(chain.rounds, chain.tip.round).at(-1),
    chain,
    carriedFrom: carried_from,
  };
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

export function forkCommit(fork: ForkPoint | undefined): string {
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
