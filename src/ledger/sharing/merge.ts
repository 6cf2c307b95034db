import { roundFolderName } from "../../formats/round-files.ts";
import { groupBy } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import { type Redact, withoutPlaces } from "./machine-paths.ts";
import type { Records, SharedRound } from "./records.ts";
import { isRoundName } from "./ref-format.ts";
import { agreeOnReviews, isFurtherOn, roundIdentity } from "./same-round.ts";

/** The same records as this machine keeps them, with its own paths, and as the ref holds them. */
interface Forms<T> {
  local: T;
  shared: T;
}

export interface Merge extends Forms<Records> {
  /** The new name of each local round that has to change its own. */
  renames: Map<string, string>;
}

/**
 * The ref has one history, so it settles every order and name: its lines come first, then those that it lacks, and a
 * round that is not on it yet gives way if its name is taken. Clocks play no part, as they differ between machines.
 */
export function mergeRecords(own: Records, theirs: Records, redact: Redact): Merge {
  const unmatched = new Set(theirs.rounds);
  const byIdentity = groupBy(theirs.rounds, ({ round }) => roundIdentity(round));
  const taken = new Set([...own.rounds, ...theirs.rounds].map(({ name }) => name.toLowerCase()));
  const takenOnRef = new Set(theirs.rounds.map(({ name }) => name.toLowerCase()));
  const renames = new Map<string, string>();
  const rounds = own.rounds.map((mine) => {
    const copies = (byIdentity.get(roundIdentity(mine.round)) ?? []).filter(
      (other) => unmatched.has(other) && agreeOnReviews(mine, other),
    );
    const copy = copies.find(({ name }) => name === mine.name) ?? copies[0];
    const mayKeepName = isRoundName(mine.name) && !takenOnRef.has(mine.name.toLowerCase());
    const name = copy?.name ?? (mayKeepName ? mine.name : freeName(mine, taken));
    if (copy) unmatched.delete(copy);
    for (const names of [taken, takenOnRef]) names.add(name.toLowerCase());
    if (name !== mine.name) renames.set(mine.name, name);
    return mergeRound({ ...mine, name }, copy, redact);
  });
  const extensions = mergeLines(own.extensions, theirs.extensions, redact);
  const restarts = mergeLines(own.restarts, theirs.restarts, redact);
  const recordsIn = (form: keyof Forms<unknown>): Records => ({
    rounds: [...rounds.map((forms) => forms[form]), ...unmatched],
    extensions: extensions[form],
    restarts: restarts[form],
  });
  return { local: recordsIn("local"), shared: recordsIn("shared"), renames };
}

export function sharedFormOf(mine: SharedRound, redact: Redact): SharedRound {
  return { ...redact({ ...mine, round: withoutPlaces(mine.round) }), name: mine.name };
}

function mergeRound(mine: SharedRound, copy: SharedRound | undefined, redact: Redact): Forms<SharedRound> {
  if (!copy) return { local: mine, shared: sharedFormOf(mine, redact) };
  const ledger = mergeLines(mine.ledger, copy.ledger, redact);
  const waivers = mergeLines(mine.waivers, copy.waivers, redact);
  const { reviewers, standpoints_uncovered } = copy.round;
  const local = isFurtherOn(copy, mine)
    ? { ...copy, round: { ...mine.round, reviewers, standpoints_uncovered } }
    : mine;
  const shared = isFurtherOn(mine, copy) ? sharedFormOf(mine, redact) : copy;
  return {
    local: { ...local, ledger: ledger.local, waivers: waivers.local },
    shared: { ...shared, ledger: ledger.shared, waivers: waivers.shared },
  };
}

function mergeLines<T>(own: readonly T[], theirs: readonly T[], redact: Redact): Forms<T[]> {
  const local = [...theirs];
  const shared = [...theirs];
  // Both sides are redacted, because a line is on the ref without this machine's paths, and 0.1.0 left credentials in.
  const places = groupBy(theirs.keys(), (index) => digestOf(redact(theirs[index])));
  for (const line of own) {
    const place = places.get(digestOf(redact(line)))?.shift();
    local[place ?? local.length] = line;
    if (place === undefined) shared.push(redact(line));
  }
  return { local, shared };
}

function freeName({ round }: SharedRound, taken: ReadonlySet<string>): string {
  const stem = `${roundFolderName(round)}-${roundIdentity(round).slice(0, 6)}`;
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  return name;
}
