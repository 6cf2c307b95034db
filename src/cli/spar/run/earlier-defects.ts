import { findingReference } from "../../../formats/round-files.ts";
import { findingStates, originalOf } from "../../../ledger/finding-states.ts";
import type { LaterRecheck, RecordedRound } from "../../../ledger/series.ts";
import { compareSeverity, describeKind } from "../../../ledger/severity.ts";
import { groupBy } from "../../../support/collections.ts";

const VERDICT_ORDER: LaterRecheck["verdict"][] = ["present", "unknown", "mistaken", "fixed"];

/** One entry for each defect that the named round has rechecked: those still there first, then the worst. */
export function describeEarlierDefects(name: string, rounds: readonly RecordedRound[]): string[] {
  const entries = rounds.flatMap((recorded) => {
    const states = findingStates(recorded);
    return states.flatMap((state) => {
      const said = (recorded.rechecks ?? [])
        .filter(({ round, finding }) => round === name && finding === state.id)
        .sort((a, b) => VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict));
      if (said.length === 0) return [];
      const isReopened = originalOf(state, states).overruled?.kind === "still-present";
      const title = `${findingReference(recorded.name, state.id)} (${describeKind(state)}${isReopened ? ", reopened" : ""})`;
      const verdicts = [...groupBy(said, ({ verdict }) => verdict).values()].map(describeVerdict);
      const isPresent = said.some(({ verdict }) => verdict === "present");
      return { state, isPresent, text: `${title} is ${verdicts.join("; ")}` };
    });
  });
  return entries
    .sort((a, b) => Number(b.isPresent) - Number(a.isPresent) || compareSeverity(a.state, b.state))
    .map(({ text }) => text);
}

/** The round's summary has every reviewer's reason. */
function describeVerdict(agreeing: readonly [LaterRecheck, ...LaterRecheck[]]): string {
  const [{ verdict, reason }] = agreeing;
  const reviewers = agreeing.map(({ reviewer }) => reviewer).join(" and ");
  return `${verdict}, ${agreeing.length === 1 ? "says" : "say"} ${reviewers}: ${reason}`;
}
