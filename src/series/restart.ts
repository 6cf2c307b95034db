import path from "node:path";
import { SERIES_FILES } from "../formats/round-files.ts";
import type { Restart } from "../formats/schemas/ledger.ts";
import { findingStates } from "../ledger/finding-states.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import type { Series } from "../ledger/series.ts";
import { unique } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { removeNativeWorkspaces } from "./kept-workspaces.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { updateSeries } from "./store.ts";
import { requireUserQuote } from "./user-text.ts";

/** Leaves a series' rounds behind, for a branch name that is used again. They stay on disk. */
export async function restartSeries(request: { series?: string; userQuote?: string }, host: Host): Promise<Restart> {
  const userQuote = requireUserQuote(request.userQuote);
  const place = await locateSeriesAnywhere(request.series, host);
  return updateSeries({ ...place, amends: true }, host, (series) => {
    const open = series.rounds.flatMap(findingStates).filter(({ isOpen }) => isOpen);
    const restart = {
      rounds: roundsToLeave(series),
      open_findings: open.length,
      user_quote: userQuote,
      recorded_at: timestamp(),
    };
    return () => {
      appendJsonLines(path.join(series.folder, SERIES_FILES.restarts), [restart]);
      removeNativeWorkspaces(series.rounds);
      return restart;
    };
  });
}

function roundsToLeave({ folder, rounds, dryRuns, damage }: Series): Restart["rounds"] {
  const readable = [...rounds, ...dryRuns].map(({ name, round }) => ({
    round: name,
    sequence: round.sequence,
    started_at: round.started_at,
  }));
  const unreadable = unique(damage.flatMap(({ round, isTorn }) => (round && !isTorn ? [round] : []))).map((round) => ({
    round,
  }));
  if (readable.length + unreadable.length > 0) return [...readable, ...unreadable];
  throw new Refusal(`${folder} has no round to leave behind.`, { hint: "Run: spar run" });
}
