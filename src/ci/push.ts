import { setTimeout as sleep } from "node:timers/promises";
import type { SyncOutput } from "../formats/schemas/sharing.ts";
import { commitFiles } from "../git/commit-files.ts";
import { readRef, updateRef } from "../git/refs.ts";
import { pushCommit } from "../git/remote.ts";
import type { Series } from "../ledger/series.ts";
import { findNews, type News, tallyNews } from "../ledger/sharing/news.ts";
import { readRefRecords } from "../ledger/sharing/read-ref.ts";
import { NO_RECORDS, type Records, recordsOf } from "../ledger/sharing/records.ts";
import { MAX_REF_BYTES, MAX_REF_FILES, refFilesOf } from "../ledger/sharing/ref-format.ts";
import {
  type Exchange,
  type ExchangeRequest,
  fetchRecords,
  mergeInto,
  NOTHING,
  openExchange,
  takeIn,
} from "../series/exchange.ts";
import { updateSeries } from "../series/store.ts";
import { sum } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { formatBytes } from "../support/wording.ts";

const MAX_TRIES = 10;

export interface PushRequest extends ExchangeRequest {
  /** Asks for a signature. It is shown what this clone has not signed before, and says whether to go on. */
  vouch?(news: News): Promise<boolean>;
  /** Is shown what the ref holds before each try. If it says yes, nothing is sent or taken in. */
  isNeedless?(shared: Records): boolean;
}

/** Adds the local records to the ref. Once that has worked, the local series takes in what the ref had. */
export async function pushSeries(request: PushRequest, host: Host): Promise<SyncOutput> {
  const exchange = await openExchange(request, host);
  return updateSeries(exchange.place, host, (series) => {
    if (recordsOf(series).rounds.length === 0)
      throw new Refusal(`No round is recorded in ${series.folder}.`, { hint: "Run: spar run" });
    return async () => {
      for (let tries = 1; tries <= MAX_TRIES; tries++) {
        const pushed = await tryPush(series, exchange, request, host);
        if (pushed) return pushed;
        await sleep(Math.random() * 100 * tries, undefined, { signal: host.signal });
      }
      throw new Refusal(`${exchange.ref} on ${exchange.remote} was busy ${MAX_TRIES} times in a row.`, {
        hint: "Run spar push again.",
      });
    };
  });
}

/** Undefined if someone else pushed first. */
async function tryPush(
  series: Series,
  exchange: Exchange,
  { vouch, isNeedless }: PushRequest,
  host: Host,
): Promise<SyncOutput | undefined> {
  const { repo, ref } = exchange;
  const { tip: parent, records } = await fetchRecords(exchange);
  if (parent && isNeedless?.(records))
    return { series: series.folder, ref, tip: parent, received: NOTHING, sent: NOTHING };
  const merge = await mergeInto(series, records, exchange, host);
  const sent = tallyNews(findNews(records, merge.shared));
  const signedRef = ref.replace("refs/spar/", "refs/spar-signed/");
  const signed = vouch && (await readRef(repo, signedRef));
  if (parent && sent.rounds + sent.lines === 0 && (!vouch || signed === parent))
    return { ...(await takeIn(series, merge, { ...exchange, tip: parent }, host)), sent };

  if (vouch && !(await vouch(findNews(signed ? await readRefRecords(repo, signed) : NO_RECORDS, merge.shared))))
    throw new Refusal("Nothing was signed or pushed.", { hint: 'Look with "spar pull" and "spar summary".' });
  const message = `Share the review records of ${series.name}`;
  const tip = await commitFiles(repo, { files: filesToPush(merge.shared), message, parent, sign: Boolean(vouch) });
  if (!(await pushCommit(repo, exchange, tip, parent))) return undefined;
  if (vouch) await updateRef(repo, signedRef, tip);
  return { ...(await takeIn(series, merge, { ...exchange, tip }, host)), sent };
}

/** A ref that no pull accepts would lock everyone out of the series. */
function filesToPush(records: Records): Map<string, string> {
  const files = refFilesOf(records);
  const bytes = sum([...files.values()].map((text) => Buffer.byteLength(text)));
  if (files.size <= MAX_REF_FILES && bytes <= MAX_REF_BYTES) return files;
  throw new Refusal(`The records exceed the ${MAX_REF_FILES} files or ${formatBytes(MAX_REF_BYTES)} of a shared ref.`, {
    hint: "Go on under another branch name.",
  });
}
