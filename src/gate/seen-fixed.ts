import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { stateOf } from "../ledger/finding-states.ts";
import { withSamePacket } from "../ledger/series.ts";
import { unique } from "../support/collections.ts";
import type { JudgedRound, Judgment } from "./gate-case.ts";

export interface SeenFixed {
  recorded: JudgedRound;
  /** The line that closes it, dated at a reviewer's answer. */
  line: LedgerLine;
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
      const last = rechecks.at(-1);
      if (!last || finding.line || rechecks.some(({ verdict }) => verdict !== "fixed")) return [];
      const line: LedgerLine = {
        finding: finding.id,
        disposition: "fix",
        auto: false,
        commit: head,
        failed_before: `${finding.reviewer} reported it in ${recorded.name}`,
        passed_after: rechecks.map(({ reviewer, round, reason }) => `${reviewer} in ${round}: ${reason}`).join("\n"),
        rechecked_by: unique(rechecks.map(({ reviewer }) => reviewer)),
        recorded_at: last.answeredAt,
      };
      // Asking again about the same code does not outvote an earlier `present`.
      return stateOf({ ...recorded, ledger: [...recorded.ledger, line] }, finding.id).isClosed
        ? { recorded, line }
        : [];
    }),
  );
}
