import path from "node:path";
import { extensionFormat, restartFormat } from "../formats/records.ts";
import { SERIES_FILES } from "../formats/round-files.ts";
import type { Restart } from "../formats/schemas/ledger.ts";
import { compareText } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { listFolder } from "../support/files.ts";
import { isAfter } from "../support/time.ts";
import { readJsonLines } from "./json-lines.ts";
import { readRound } from "./read-round.ts";
import { withRechecks } from "./rechecks.ts";
import type { Damage, RecordedRound, Series } from "./series.ts";

/** Takes no lock and never fails on bad records: they are listed in `damage`. A missing folder is an empty series. */
export function readSeries(folder: string): Series {
  const entries = listFolder(folder).filter((entry) => !entry.isFile() && !entry.name.startsWith(".spar-"));
  const readings = entries.map(({ name }) => ({ name, ...readRound(path.join(folder, name)) }));
  const all = withRechecks(
    readings.flatMap((reading) => (reading.kind === "recorded" ? [reading.recorded] : [])).sort(compareRounds),
  );
  const extensions = readJsonLines(path.join(folder, SERIES_FILES.extensions), extensionFormat);
  const restarts = readJsonLines(path.join(folder, SERIES_FILES.restarts), restartFormat);
  const leftBehind = restarts.lines.flatMap((restart) => restart.rounds);
  const retired = all.filter((recorded) => leftBehind.some((entry) => isSameRound(entry, recorded)));
  const current = all.filter((recorded) => !retired.includes(recorded));
  const retiredNames = new Set([...leftBehind.map(({ round }) => round), ...retired.map(({ name }) => name)]);
  for (const { name } of current) retiredNames.delete(name);
  const roundDamage = readings.flatMap((reading) =>
    "damage" in reading && !retiredNames.has(reading.name) ? reading.damage : [],
  );
  const numbers = readings.flatMap(({ name, kind }) =>
    kind === "unfinished" ? [] : Number(/^(\d{1,6})-/.exec(name)?.[1] ?? 0),
  );
  return {
    folder,
    name: path.basename(folder),
    rounds: current.filter(({ round }) => !round.dry_run),
    dryRuns: current.filter(({ round }) => round.dry_run),
    extensions: extensions.lines.filter((line) =>
      restarts.lines.every((restart) => isAfter(line.recorded_at, restart.recorded_at)),
    ),
    restarts: restarts.lines,
    damage: [...roundDamage, extensions.damage, restarts.damage].filter((damage) => damage !== undefined),
    retired,
    unfinished: readings.filter(({ kind }) => kind === "unfinished").map(({ name }) => path.join(folder, name)),
    lastNumber: Math.max(0, ...numbers, ...all.map(({ round }) => round.sequence)),
  };
}

export function compareRounds(a: RecordedRound, b: RecordedRound): number {
  return (
    a.round.sequence - b.round.sequence ||
    Date.parse(a.round.started_at) - Date.parse(b.round.started_at) ||
    compareText(a.name, b.name)
  );
}

export function describeDamage({ path: file, problem }: Damage): string {
  return `${file} cannot be read: ${problem}`;
}

/** For commands whose result would be wrong without the records that cannot be read. */
export function refuseDamage([first]: readonly Damage[]): void {
  if (!first) return;
  const hint = first.isTorn
    ? "Run: spar run"
    : `Repair or restore the file${first.round ? ', or leave the earlier rounds behind with "spar restart"' : ""}.`;
  throw new Refusal(`${describeDamage(first)}.`, { hint });
}

/** Like `refuseDamage`, but it lets a torn last line pass, which the next write mends. */
export function refuseLastingDamage({ damage }: Series): void {
  refuseDamage(damage.filter(({ isTorn }) => !isTorn));
}

/** Whether a restart's entry names this round. */
export function isSameRound(entry: Restart["rounds"][number], { name, round }: RecordedRound): boolean {
  if (entry.started_at === undefined) return entry.round === name;
  return entry.sequence === round.sequence && entry.started_at === round.started_at;
}
