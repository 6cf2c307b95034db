import type { Round } from "../formats/schemas/round.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import {
  hasSameStageAndRange,
  isRerun,
  isSkipped,
  packetKey,
  type RecordedRound,
  withSamePacket,
} from "../ledger/series.ts";
import { uniqueBy } from "../support/collections.ts";

/** The rounds that together cover a branch: a candidate, the fixes rounds that follow from it, and their reruns. */
export interface Chain {
  candidate: RecordedRound;
  /** The last step whose base is where the branch starts: the candidate, or a partial round. */
  opening: RecordedRound;
  /** The first round of the last packet. Its head is as far as the review has got. */
  tip: RecordedRound;
  /** The first round of each packet, in order. */
  steps: RecordedRound[];
  rounds: RecordedRound[];
}

type Members = [RecordedRound, ...RecordedRound[]];

/**
 * Every chain of a series, the one with the newest round first. Rounds are joined by their commits, because the
 * numbers that two clones gave them can interleave.
 */
export function listChains(rounds: readonly RecordedRound[]): Chain[] {
  let chains: Chain[] = [];
  for (const recorded of rounds.filter(({ round }) => isCodeStage(round.stage) && !isSkipped(round))) {
    const { members, replaces } = placeRound(recorded, chains);
    if (members) chains = [chainOf(members), ...chains.filter((chain) => chain !== replaces)];
  }
  return chains;
}

/** The newest chain. */
export function findChain(rounds: readonly RecordedRound[]): Chain | undefined {
  return listChains(rounds)[0];
}

/** The members of the chain that a round starts, extends or branches off. */
function placeRound(recorded: RecordedRound, chains: readonly Chain[]): { members?: Members; replaces?: Chain } {
  const { round } = recorded;
  const extend = (chain: Chain, members = chain.rounds): Members => [chain.candidate, ...members.slice(1), recorded];
  const repeated = isRerun(round) && chains.find(({ steps }) => withSamePacket(steps, round).length > 0);
  if (repeated) return { members: extend(repeated), replaces: repeated };
  if (round.stage === "candidate") return { members: [recorded] };
  const isBefore = (step: RecordedRound) => follows(round, step.round);
  // A round that follows nothing goes to the newest chain, where the gate finds the gap.
  const chain =
    chains.find(({ tip }) => isBefore(tip)) ?? chains.find(({ steps }) => steps.some(isBefore)) ?? chains[0];
  if (!chain) return {};
  const after = new Set(chain.steps.slice(chain.steps.findLastIndex(isBefore) + 1 || Infinity).map(keyOf));
  const members = extend(
    chain,
    chain.rounds.filter((each) => !after.has(keyOf(each))),
  );
  // A partial round reviews another change, so the chain before it stays good for its own.
  const isOtherChange = round.carried_from && !hasSameStageAndRange(round, chain.tip.round);
  return { members, replaces: after.size > 0 || isOtherChange ? undefined : chain };
}

function chainOf(rounds: Members): Chain {
  const [candidate] = rounds;
  const steps = uniqueBy(rounds, keyOf);
  const opening = steps.findLast(({ round }) => round.carried_from) ?? candidate;
  return { candidate, opening, tip: steps.at(-1) ?? candidate, steps, rounds };
}

function keyOf({ round }: RecordedRound): string {
  return packetKey(round);
}

function follows(round: Round, previous: Round): boolean {
  return (round.carried_from?.head ?? round.base) === previous.head || hasSameStageAndRange(round, previous);
}

/** The steps from the opening on. Their commits are those of one history. */
export function stepsSinceOpening({ steps, opening }: Chain): RecordedRound[] {
  return steps.slice(steps.indexOf(opening));
}

/** Whether it is a round of the chain whose commits a partial round has left behind. */
export function precedesOpening({ round }: RecordedRound, { steps, opening }: Chain): boolean {
  return withSamePacket(steps.slice(0, steps.indexOf(opening)), round).length > 0;
}

/** The rounds that the chain has replaced. Plan rounds count once a candidate follows them. */
export function findSuperseded(rounds: readonly RecordedRound[], chain: Chain | undefined): Set<RecordedRound> {
  if (!chain) return new Set();
  const start = rounds.indexOf(chain.candidate);
  const members = new Set(chain.rounds);
  return new Set(
    rounds.filter((recorded, index) => !members.has(recorded) && (index < start || isCodeStage(recorded.round.stage))),
  );
}

/** The fixes rounds that leave a gap: they neither start where the code round before them ended nor repeat it. */
export function findGaps(rounds: readonly RecordedRound[]): RecordedRound[] {
  const codeRounds = rounds.filter(({ round }) => isCodeStage(round.stage));
  return codeRounds.filter(({ round }, index) => {
    const previous = codeRounds[index - 1]?.round;
    return round.stage === "fixes" && !(previous && follows(round, previous));
  });
}
