import type { FindingState } from "../ledger/finding-states.ts";
import type { LaterRecheck } from "../ledger/series.ts";
import { withSamePacket } from "../ledger/series.ts";
import type { JudgedRound, Judgment } from "./gate-case.ts";

export interface SeenFixed {
  recorded: JudgedRound;
  finding: FindingState;
  /** The head at which they saw it fixed. */
  commit: string;
  rechecks: LaterRecheck[];
}

/** The defects that are not closed, and that all who answered for them in the chain's last packet call fixed. */
export function listSeenFixed({ rounds, chain }: Pick<Judgment, "rounds" | "chain">): SeenFixed[] {
  if (!chain) return [];
  const { head, head_tree } = chain.tip.round;
  const latest = withSamePacket(chain.rounds, chain.tip.round).map(({ name }) => name);
  // The code in which a defect was found cannot hold its fix.
  return rounds.flatMap((recorded) =>
    (recorded.round.head_tree === head_tree ? [] : recorded.states).flatMap((finding) => {
      const ids = [finding.id, ...recorded.states.flatMap(({ id, line }) => (line?.of === finding.id ? id : []))];
      const rechecks = (recorded.rechecks ?? []).filter(
        (each) => ids.includes(each.finding) && latest.includes(each.round),
      );
      const isFixed = rechecks.length > 0 && rechecks.every(({ verdict }) => verdict === "fixed");
      return isFixed && !finding.line ? { recorded, finding, commit: head, rechecks } : [];
    }),
  );
}
