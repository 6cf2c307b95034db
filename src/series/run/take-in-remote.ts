import { defaultRemoteOf, withoutPrompts } from "../../git/remote.ts";
import { withSignal } from "../../git/repository.ts";
import { describeTally } from "../../ledger/sharing/news.ts";
import { ignoreUserError, UserError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { oneLine } from "../../support/safe-text.ts";
import { truncate } from "../../support/wording.ts";
import { type Exchange, fetchRecords, pullRecords } from "../exchange.ts";
import { sharedRefOf } from "../series-ref.ts";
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
  const { tip, records } = (await fetchOrSayWhyNot(exchange, host)) ?? {};
  if (!tip || !records) return;
  const received = describeTally((await pullRecords({ ...exchange, tip }, records, host)).received);
  if (received) host.notify(`Took in ${received} from ${remote}.`);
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
