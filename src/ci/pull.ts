import type { SyncOutput } from "../formats/schemas/sharing.ts";
import { type ExchangeRequest, fetchRecords, NOTHING, openExchange, pullRecords } from "../series/exchange.ts";
import type { Host } from "../support/host.ts";

/** Merges the remote's records into the local series. A remote that has none is no error: every series starts so. */
export async function pullSeries(request: ExchangeRequest, host: Host): Promise<SyncOutput> {
  const exchange = await openExchange(request, host);
  const { place, ref } = exchange;
  const { tip, records } = await fetchRecords(exchange);
  if (!tip) return { series: place.path, ref, tip: null, received: NOTHING, sent: NOTHING };
  return { ...(await pullRecords({ ...exchange, tip }, records, host)), sent: NOTHING };
}
