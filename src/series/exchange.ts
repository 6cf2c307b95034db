import { updateSeries } from "./store.ts";
// The steps that pull, push and run have in common.

import type { SyncOutput } from "../formats/schemas/sharing.ts";
import { updateRef } from "../git/refs.ts";
import { fetchTip, findDefaultRemote, type RemoteRef } from "../git/remote.ts";
import { openRepository, type Repo } from "../git/repository.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import { checkRecordPath } from "../ledger/record-path.ts";
import type { Series } from "../ledger/series.ts";
import { redactorFor } from "../ledger/sharing/machine-paths.ts";
import { type Merge, mergeRecords } from "../ledger/sharing/merge.ts";
import { findNews, tallyNews } from "../ledger/sharing/news.ts";
import { MalformedRef, readRefRecords } from "../ledger/sharing/read-ref.ts";
import { NO_RECORDS, type Records, recordsOf } from "../ledger/sharing/records.ts";
import { renameRounds, storeRecords } from "../ledger/sharing/write-records.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { shellLine } from "../support/safe-text.ts";
import { locateSeries } from "./locate-series.ts";
import { sharedRefOf } from "./series-ref.ts";
import { refreshSummary } from "./store.ts";

export interface ExchangeRequest {
  series?: string;
  remote?: string;
  repo?: string;
}

/** A series, and the ref that it is shared through. */
export interface Exchange extends RemoteRef {
  repo: Repo;
  place: RecordPath;
  /** For a caller that can go on if the local ref cannot be written. */
  onStuckRef?(error: unknown): void;
}

export const NOTHING = { rounds: 0, lines: 0 };

export async function openExchange(request: ExchangeRequest, host: Host): Promise<Exchange> {
  const repo = await openRepository(host, request.repo);
  const { series, remote = await findDefaultRemote(repo) } = request;
  const place = await locateSeries(repo, series, host, { remote });
  // Refused before the network is used, and also when the remote has nothing to write there.
  const [ref] = await Promise.all([sharedRefOf(repo, place), checkRecordPath(place, host)]);
  return { repo, place, ref, remote };
}

export async function fetchRecords(exchange: Exchange): Promise<{ tip?: string; records: Records }> {
  const { repo, remote, ref } = exchange;
  const tip = await fetchTip(repo, exchange);
  try {
    return { tip, records: tip ? await readRefRecords(repo, tip) : NO_RECORDS };
  } catch (cause) {
    if (!(cause instanceof MalformedRef)) throw cause;
    const deletion = shellLine(["git", "push", remote, "--delete", ref]);
    throw new Refusal(`${ref} on ${remote} is malformed: ${cause.message}.`, {
      hint: `No local record has changed. To replace the ref, run "${deletion}", then "spar push" in each clone that has records.`,
      cause,
    });
  }
}

/** Merges fetched records into the local series. */
export function pullRecords(
  exchange: Exchange & { tip: string },
  records: Records,
  host: Host,
): Promise<Omit<SyncOutput, "sent">> {
  return updateSeries(exchange.place, host, (series) => async () => {
    return takeIn(series, await mergeInto(series, records, exchange, host), exchange, host);
  });
}

export async function mergeInto(series: Series, theirs: Records, { repo }: Exchange, { home }: Host): Promise<Merge> {
  const own = recordsOf(series);
  const rounds = own.rounds.map(({ round }) => round);
  return mergeRecords(own, theirs, await redactorFor(rounds, { root: repo.root, home }));
}

/** Makes the merge the local series, and notes the tip, whose signature `spar verify` may want to check. */
export async function takeIn(
  series: Series,
  { local, renames }: Merge,
  { repo, ref, tip, onStuckRef }: Exchange & { tip: string },
  host: Host,
): Promise<Omit<SyncOutput, "sent">> {
  const before = renameRounds(series.folder, recordsOf(series), renames, host);
  for (const folder of storeRecords(series.folder, before, local, host)) refreshSummary(folder);
  await updateRef(repo, ref, tip).catch(onStuckRef);
  return { series: series.folder, ref, tip, received: tallyNews(findNews(before, local)) };
}
