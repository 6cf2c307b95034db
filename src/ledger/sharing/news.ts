import type { Extension, LedgerLine, Restart, Waiver } from "../../formats/schemas/ledger.ts";
import type { Tally } from "../../formats/schemas/sharing.ts";
import { groupBy } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import { countOf } from "../../support/wording.ts";
import type { Records, SharedRound } from "./records.ts";

/** What one state of a series holds and an earlier one did not. */
export interface News {
  rounds: SharedRound[];
  ledger: { round: string; line: LedgerLine }[];
  waivers: { round: string; line: Waiver }[];
  extensions: Extension[];
  restarts: Restart[];
}

export function findNews(before: Records, after: Records): News {
  const earlier = new Map(before.rounds.map((shared) => [shared.name, shared]));
  const contentOf = (shared?: SharedRound) => digestOf([shared?.round, shared?.findings]);
  const linesOf = <T>(pick: (shared?: SharedRound) => T[] | undefined) =>
    after.rounds.flatMap((shared) =>
      newLines(pick(earlier.get(shared.name)), pick(shared)).map((line) => ({ round: shared.name, line })),
    );
  return {
    rounds: after.rounds.filter((shared) => contentOf(shared) !== contentOf(earlier.get(shared.name))),
    ledger: linesOf((shared) => shared?.ledger),
    waivers: linesOf((shared) => shared?.waivers),
    extensions: newLines(before.extensions, after.extensions),
    restarts: newLines(before.restarts, after.restarts),
  };
}

export function tallyNews({ rounds, ledger, waivers, extensions, restarts }: News): Tally {
  return { rounds: rounds.length, lines: ledger.length + waivers.length + extensions.length + restarts.length };
}

function newLines<T>(before: readonly T[] = [], after: readonly T[] = []): T[] {
  const known = groupBy(before, digestOf);
  return after.filter((line) => known.get(digestOf(line))?.shift() === undefined);
}

/** Undefined if there is nothing to tell. */
export function describeTally({ rounds, lines }: Tally): string | undefined {
  const parts = [rounds > 0 && countOf(rounds, "round"), lines > 0 && countOf(lines, "decision")];
  return parts.filter(Boolean).join(" and ") || undefined;
}
