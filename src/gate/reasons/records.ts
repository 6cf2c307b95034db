import { CAP_GROUPS } from "../../formats/vocabulary.ts";
import type { Series } from "../../ledger/series.ts";
import { unique } from "../../support/collections.ts";
import { shortId } from "../../support/wording.ts";
import type { CapUse } from "../caps.ts";
import { capUse } from "../caps.ts";
import { precedesOpening } from "../chain.ts";
import type { GateCase, JudgedRound, Reason } from "../gate-case.ts";

/** Rounds that cannot stand for a review, and rounds that were kept from the gate. */
export function* roundReasons(
  rounds: readonly JudgedRound[],
  { series, existingCommits, fit }: GateCase,
): Generator<Reason> {
  for (const judged of rounds) {
    const { name, round, isSuperseded } = judged;
    if (round.dry_run) yield { kind: "not-acceptable", message: `${name}: a dry run is no review` };
    if (round.scratch)
      yield { kind: "not-acceptable", message: `${name}: it reviewed uncommitted work, which no gate accepts` };
    // Fingerprints stand in for the commits that a rebase has left behind.
    const isRenamed =
      fit.kind === "carried" || fit.kind === "skipped" || (fit.chain && precedesOpening(judged, fit.chain));
    for (const commit of isSuperseded || isRenamed ? [] : unique([round.base, round.head])) {
      if (!existingCommits.has(commit))
        yield { kind: "needs-candidate", message: `${name}: the commit ${shortId(commit)} is not in the repository` };
    }
  }
  const listed = new Set(rounds.map(({ folder }) => folder));
  for (const { name, folder } of series.flatMap((each) => each.rounds)) {
    if (!listed.has(folder))
      yield { kind: "not-acceptable", message: `${name}: this round of the series is not in the list` };
  }
}

export function capReasons(series: Series, { policy, trustsRecordedCaps }: GateCase): Reason[] {
  const recorded = trustsRecordedCaps ? series.rounds.at(-1)?.round.config.caps : undefined;
  const isOver = ({ counted, allowed }: CapUse) => counted > allowed;
  return CAP_GROUPS.map((stage) => capUse(series, stage, policy.caps))
    .filter((use) => isOver(use) && isOver(capUse(series, use.stage, recorded ?? policy.caps)))
    .map((use) => ({
      kind: "over-cap",
      use,
      message: `${use.counted} ${use.stage} rounds are counted, and ${use.allowed} are allowed`,
    }));
}
