import path from "node:path";
import { findCommit } from "../../git/commits.ts";
import { listRenames } from "../../git/reflog.ts";
import { defaultRemoteOf, withoutPrompts } from "../../git/remote.ts";
import { withSignal } from "../../git/repository.ts";
import { readSeries } from "../../ledger/read-series.ts";
import { seriesNameOf } from "../../ledger/series-name.ts";
import { describeTally } from "../../ledger/sharing/news.ts";
import { type Records, recordsOf } from "../../ledger/sharing/records.ts";
import { roundIdentity } from "../../ledger/sharing/same-round.ts";
import { ignoreUserError, UserError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { oneLine } from "../../support/safe-text.ts";
import { truncate } from "../../support/wording.ts";
import { type Exchange, fetchRecords, pullRecords } from "../exchange.ts";
import { hasHeldUnmerged } from "../follow/hand-over.ts";
import { SERIES_REF_PREFIX, sharedRefOf } from "../series-ref.ts";
import type { RunRequest } from "./request.ts";
import type { ResolvedRequest } from "./resolve-request.ts";

const PATIENCE_SECONDS = 10;

/** Someone else may have paid for this review already, or found a defect. A remote that fails never stops a run. */
export async function takeInRemoteRecords(
  { snapshot, dryRun, out }: RunRequest,
  { repo, remotes, series: place }: ResolvedRequest,
  host: Host,
): Promise<void> {
  if (snapshot || dryRun || out !== undefined) return;
  const remote = defaultRemoteOf(remotes);
  const ref = remotes.includes(remote) && (await sharedRefOf(repo, place).catch(ignoreUserError));
  if (!ref) return;
  const onStuckRef = (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    host.notify(`Going on without updating ${ref}. ${truncate(oneLine(error.message), 300)}`);
  };
  const exchange = { repo, place, remote, ref, onStuckRef };
  const fetched = await fetchOrSayWhyNot(exchange, host);
  if (fetched?.tip) await takeInAndTell({ ...exchange, tip: fetched.tip }, fetched.records, host);
  else if (fetched) await takeInFormerNames(exchange, host);
}

/** Until a renamed branch pushes its records, the remote has them under its old name, which other work may use too. */
async function takeInFormerNames(exchange: Exchange, host: Host): Promise<void> {
  const { repo, place, remote } = exchange;
  for (const { from, to, since } of listRenames(repo)) {
    if (from === to || seriesNameOf(to) !== path.basename(place.path)) continue;
    const former = { ...exchange, ref: SERIES_REF_PREFIX + seriesNameOf(from) };
    const { tip, records } = (await fetchOrSayWhyNot(former, host)) ?? {};
    if (!tip || !records) continue;
    const known = new Set(recordsOf(readSeries(place.path)).rounds.map(({ round }) => roundIdentity(round)));
    const heads = records.rounds.flatMap(({ round }) => (known.has(roundIdentity(round)) ? [] : round.head));
    // A fetched branch may have been rewritten since its review, so at first the remote's branch stands in for the heads.
    const isFirstLook = since === 0 && heads.length === records.rounds.length;
    const published = isFirstLook && (await findCommit(repo, `refs/remotes/${remote}/${from}`));
    if (await hasHeldUnmerged(repo, to, published ? [...heads, published.id] : heads))
      await takeInAndTell({ ...former, tip }, records, host);
  }
}

async function takeInAndTell(exchange: Exchange & { tip: string }, records: Records, host: Host): Promise<void> {
  const received = describeTally((await pullRecords(exchange, records, host)).received);
  if (received) host.notify(`Took in ${received} from ${exchange.remote}.`);
}

async function fetchOrSayWhyNot(exchange: Exchange, host: Host) {
  const deadline = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  const repo = withSignal(withoutPrompts(exchange.repo), AbortSignal.any([host.signal, deadline]));
  try {
    return await fetchRecords({ ...exchange, repo });
  } catch (error) {
    if (host.signal.aborted || !(deadline.aborted || error instanceof UserError)) throw error;
    const why = error instanceof UserError ? error.message : `It did not answer in ${PATIENCE_SECONDS} seconds.`;
    host.notify(
      `Going on without the records of ${exchange.remote}, which "spar pull" takes in. ${truncate(oneLine(why), 300)}`,
    );
    return undefined;
  }
}
