import type { Policy } from "../formats/schemas/config.ts";
import type { Round } from "../formats/schemas/round.ts";
import { type CapGroup, capGroupOf } from "../formats/vocabulary.ts";
import type { Series } from "../ledger/series.ts";
import { sum } from "../support/collections.ts";

export interface CapUse {
  stage: CapGroup;
  cap: number;
  extensions: number;
  allowed: number;
  counted: number;
}

/** Caps keep an agent from reviewing and fixing for ever. A round counts even after a later chain has replaced it. */
export function capUse(series: Pick<Series, "rounds" | "extensions">, stage: CapGroup, caps: Policy["caps"]): CapUse {
  const cap = caps[stage === "plan-delta" ? "plan_delta" : stage];
  const extensions = sum(series.extensions.filter((extension) => extension.stage === stage).map(({ by }) => by));
  const counts = (round: Round) =>
    round.counted || (round.exempt === "after-complete" && caps.count !== "after-findings");
  const start = stage === "code" ? series.rounds.findLastIndex(({ round }) => round.restarts_cap) : 0;
  const counted = series.rounds
    .slice(Math.max(0, start))
    .filter(({ round }) => counts(round) && capGroupOf(round.stage) === stage).length;
  return { stage, cap, extensions, allowed: cap + extensions, counted };
}
