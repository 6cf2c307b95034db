import type { SyncOutput } from "../formats/schemas/sharing.ts";
import { updateSeries } from "../series/store.ts";
import type { Host } from "../support/host.ts";
import { type ExchangeRequest, fetchRecords, mergeInto, NOTHING, openExchange, takeIn } from "./exchange.ts";

/** Merges the remote's records into the local series. A remote that has none is no error: every series starts so. */
export async function pullSeries(request: ExchangeRequest, host: Host): Promise<SyncOutput> {
  const exchange = await openExchange(request, host);
  const { place, ref } = exchange;
  const { tip, records } = await fetchRecords(exchange);
  if (!tip) return { series: place.path, ref, tip: null, received: NOTHING, sent: NOTHING };
  return updateSeries(place, host, (series) => async () => {
    const merge = await mergeInto(series, records, exchange, host);
    return { ...(await takeIn(series, merge, { ...exchange, tip }, host)), sent: NOTHING };
  });
}
