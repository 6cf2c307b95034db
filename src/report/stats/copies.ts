import type { LeftOut } from "../../formats/schemas/stats.ts";
import { mergeOf } from "../../ledger/sharing/merge-folders.ts";
import type { Records } from "../../ledger/sharing/records.ts";
import { roundIdentity } from "../../ledger/sharing/same-round.ts";
import { groupBy } from "../../support/collections.ts";

/** A series as one place has it: a working tree, the backup or a ref. */
export interface SeriesCopy {
  name: string;
  records: Records;
  /** The reviewed head that its gate file carried whole. Only a working tree has that file. */
  carriedHead?: string;
}

export interface FoundCopies {
  copies: SeriesCopy[];
  leftOut: LeftOut[];
}

/** Merges the copies of each series in memory, as a pull would. A later copy settles the order of lines. */
export async function joinCopies(
  copies: readonly SeriesCopy[],
  machine: { root: string; home: string },
): Promise<Records[]> {
  const series: Records[] = [];
  for (const [first, ...others] of groupCopies(copies)) {
    let { records } = first;
    for (const other of others) records = (await mergeOf(records, other.records, machine)).local;
    series.push(records);
  }
  return series;
}

/** Copies are of one series if they have one name, or share a round, as they do after a rename. */
function groupCopies(copies: readonly SeriesCopy[]): Iterable<[SeriesCopy, ...SeriesCopy[]]> {
  const keysOf = new Map(
    copies.map((copy) => [
      copy,
      [`name ${copy.name}`, ...copy.records.rounds.map(({ round }) => roundIdentity(round))],
    ]),
  );
  const holders = groupBy(
    [...keysOf].flatMap(([copy, keys]) => keys.map((key) => ({ key, copy }))),
    ({ key }) => key,
  );
  const leaders = new Map<SeriesCopy, SeriesCopy>();
  for (const leader of copies) {
    if (leaders.has(leader)) continue;
    const related = new Set([leader]);
    for (const member of related) {
      leaders.set(member, leader);
      for (const key of keysOf.get(member) ?? []) {
        for (const { copy } of holders.get(key) ?? []) related.add(copy);
        holders.delete(key);
      }
    }
  }
  return groupBy(copies, (copy) => leaders.get(copy)).values();
}
