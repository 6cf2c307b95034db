import path from "node:path";
import { readRound } from "../ledger/read-round.ts";
import { readSeries, refuseDamage } from "../ledger/read-series.ts";
import { inSeries, type RecordedRound } from "../ledger/series.ts";
import { roundIdentity } from "../ledger/sharing/same-round.ts";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";

/** A round as its series knows it, with what later rounds have said of its findings. */
export function loadRound(folder: string): RecordedRound {
  const reading = readRound(folder);
  if (reading.kind === "damaged") refuseDamage(reading.damage);
  return reading.kind === "recorded"
    ? inSeries(reading.recorded, readSeries(path.dirname(folder)))
    : refuseRound(folder);
}

/** A pull or a restore may give the name to another round, whose findings have the same ids. */
export function refuseReplaced(before: RecordedRound, current: RecordedRound): void {
  if (roundIdentity(before.round) === roundIdentity(current.round)) return;
  throw new Refusal(`${current.name} has become another round since this command started.`, {
    hint: '"spar status" lists the rounds under their new names.',
  });
}

export function refuseRound(word: string): never {
  throw new Refusal(`${quote(word)} is not a recorded round.`, {
    hint: '"spar status" lists the rounds of this branch.',
  });
}
