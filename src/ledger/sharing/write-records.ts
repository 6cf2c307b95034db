import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ifExists, makePrivateFolder, removeTree, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { roundFilesOf, seriesFilesOf } from "../write-round.ts";
import type { Records, SharedRound } from "./records.ts";

// Readers pass over every name that starts with ".spar-". All of this happens under the series' lock.
const INCOMING = ".spar-incoming";

/** Gives rounds their new names on disk, and returns the records under those names. */
export function renameRounds(
  folder: string,
  records: Records,
  renames: ReadonlyMap<string, string>,
  host: Host,
): Records {
  // One round's new name may be another's old one. Both stay readable in between, so a crash hides neither.
  const parked = [...renames].map(([from, to]) => ({ from, to, between: path.join(folder, `${to}.${randomUUID()}`) }));
  for (const { from, between } of parked) fs.renameSync(path.join(folder, from), between);
  for (const { from, to, between } of parked) {
    moveInto(folder, between, to, host);
    host.notify(`The local round ${from} is now ${to}, so that each round has one name on every machine.`);
  }
  const rounds = records.rounds.map((shared) => ({ ...shared, name: renames.get(shared.name) ?? shared.name }));
  return { ...records, rounds };
}

/** Writes the files that differ, and returns the folders of the rounds that changed. */
export function storeRecords(folder: string, before: Records, after: Records, host: Host): string[] {
  const changed = after.rounds.filter((shared) => {
    const earlier = before.rounds.find(({ name }) => name === shared.name);
    if (earlier) return writeChanged(path.join(folder, shared.name), roundFilesOf(earlier), roundFilesOf(shared));
    addRound(folder, shared, host);
    return true;
  });
  writeChanged(folder, seriesFilesOf(before), seriesFilesOf(after));
  return changed.map(({ name }) => path.join(folder, name));
}

/** The round appears whole or not at all. */
export function addRound(folder: string, shared: SharedRound, host: Host): void {
  const incoming = path.join(folder, INCOMING);
  removeTree(incoming);
  makePrivateFolder(incoming);
  writeChanged(incoming, [], roundFilesOf(shared));
  moveInto(folder, incoming, shared.name, host);
}

function writeChanged(folder: string, before: [string, string][], after: [string, string][]): boolean {
  const texts = new Map(before);
  const changed = after.filter(([name, text]) => texts.get(name) !== text);
  for (const [name, text] of changed) writeFileAtomic(path.join(folder, name), text);
  return changed.length > 0;
}

/** What has the name already is nothing that travels: a dry run, say, or a damaged round that a restart left behind. */
function moveInto(folder: string, source: string, name: string, host: Host): void {
  const target = path.join(folder, name);
  if (ifExists(() => fs.lstatSync(target))) {
    const aside = `.spar-displaced-${randomUUID()}`;
    fs.renameSync(target, path.join(folder, aside));
    host.notify(`Moved ${name}, which is no shared round, to ${aside}: a shared round has its name.`);
  }
  fs.renameSync(source, target);
}
