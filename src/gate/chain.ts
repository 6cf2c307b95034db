import { isCodeStage } from "../formats/vocabulary.ts";
import { hasSameStageAndRange, packetKey, type RecordedRound } from "../ledger/series.ts";
import { uniqueBy } from "../support/collections.ts";

/** The rounds that together cover a branch: the newest candidate, its reruns, and the fixes rounds after it. */
export interface Chain {
  candidate: RecordedRound;
  /** The first round of the last packet. Its head is as far as the review has got. */
  tip: RecordedRound;
  /** The first round of each packet, in order. */
  steps: RecordedRound[];
  rounds: RecordedRound[];
}

export function findChain(rounds: readonly RecordedRound[]): Chain | undefined {
  const newest = rounds.findLast(({ round }) => round.stage === "candidate");
  if (!newest) return undefined;
  const hasSamePacket = ({ round }: RecordedRound) => packetKey(round) === packetKey(newest.round);
  const candidate = rounds.findLast((recorded) => hasSamePacket(recorded) && recorded.round.counted) ?? newest;
  let followsCandidate = true;
  const members = rounds.slice(rounds.indexOf(candidate)).filter((recorded) => {
    if (recorded.round.stage === "candidate") followsCandidate = hasSamePacket(recorded);
    return isCodeStage(recorded.round.stage) && followsCandidate;
  });
  const steps = uniqueBy(members, ({ round }) => packetKey(round));
  return { candidate, tip: steps.at(-1) ?? candidate, steps, rounds: members };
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
    return (
      round.stage === "fixes" && !(previous && (round.base === previous.head || hasSameStageAndRange(round, previous)))
    );
  });
}
