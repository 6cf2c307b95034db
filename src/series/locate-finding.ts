import path from "node:path";
import { findingReference } from "../formats/round-files.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { countOf, quote } from "../support/wording.ts";
import { locateRound } from "./locate-round.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";

export interface FindingName {
  /** Without it, `finding` is `ROUND/ID`, or an id that only one round of the series has. */
  round?: string;
  finding: string;
  series?: string;
}

/** The round that holds a finding, and the finding's id. */
export async function locateFinding(
  { round, finding, series }: FindingName,
  host: Host,
): Promise<{ recorded: RecordedRound; id: string }> {
  const id = path.basename(finding);
  const named = round ?? (id === finding ? undefined : path.dirname(finding));
  const rounds =
    named === undefined
      ? readSeries((await locateSeriesAnywhere(series, host)).path).rounds
      : [await locateRound(named, host, series)];
  const [recorded, ...others] = rounds.filter(({ findings }) => findings.some((each) => each.id === id));
  if (!recorded) {
    const where = named === undefined ? "The series" : rounds[0]?.name;
    throw new Refusal(`${where} has no finding ${quote(id)}.`, { hint: '"spar summary" lists them.' });
  }
  if (others.length === 0) return { recorded, id };
  const choices = [recorded, ...others].map(({ name }) => findingReference(name, id));
  throw new Refusal(`${countOf(choices.length, "round")} have a finding ${quote(id)}.`, {
    hint: `Name one of: ${choices.join(", ")}`,
  });
}
