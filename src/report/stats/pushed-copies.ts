import type { Stats } from "../../formats/schemas/stats.ts";
import { listTips } from "../../git/refs.ts";
import { defaultRemoteOf, fetchTips, listRemotes, listRemoteTips, withoutPrompts } from "../../git/remote.ts";
import { type Repo, withSignal } from "../../git/repository.ts";
import { readManyRefs } from "../../ledger/sharing/read-many-refs.ts";
import { SERIES_REF_PREFIX } from "../../series/series-ref.ts";
import { Refusal, UserError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { oneLine } from "../../support/safe-text.ts";
import { truncate } from "../../support/wording.ts";
import type { FoundCopies } from "./copies.ts";

const SECONDS_TO_ANSWER = 10;
const SECONDS_TO_FETCH = 300;

type Tips = ReadonlyMap<string, string>;

/** The refs that this clone has pulled or pushed, and then the remote's. A remote that fails is only reported. */
export async function readPushedCopies(
  repo: Repo,
  named: string | undefined,
  host: Host,
): Promise<FoundCopies & Pick<Stats, "remote">> {
  const [remotes, known] = await Promise.all([listRemotes(repo), listTips(repo, SERIES_REF_PREFIX)]);
  const name = named ?? (remotes.length > 0 ? defaultRemoteOf(remotes) : undefined);
  const { news = [], problem = null } = name === undefined ? {} : await fetchNews(repo, name, known, host);
  const refs = [
    ...[...known].map(([ref, tip]) => ({ ref, tip, source: ref })),
    ...news.map(([ref, tip]) => ({ ref, tip, source: `${ref} on ${name}` })),
  ];
  const readings = await readManyRefs(
    repo,
    refs.map(({ tip }) => tip),
  );
  const found: FoundCopies = { copies: [], leftOut: [] };
  for (const { ref, tip, source } of refs) {
    const records = readings.get(tip) ?? "it was not read";
    if (typeof records === "string") found.leftOut.push({ source, problem: records });
    else found.copies.push({ name: ref.slice(SERIES_REF_PREFIX.length), records });
  }
  return { ...found, remote: name === undefined ? null : { name, problem } };
}

/** The remote's refs that differ from the local ones. */
async function fetchNews(
  repo: Repo,
  remote: string,
  known: Tips,
  host: Host,
): Promise<{ news?: [ref: string, tip: string][]; problem?: string }> {
  const within = (seconds: number) => withSignal(withoutPrompts(repo), withDeadline(host.signal, seconds));
  try {
    const tips = await listRemoteTips(within(SECONDS_TO_ANSWER), remote, SERIES_REF_PREFIX);
    const news = [...tips].filter(([ref, tip]) => known.get(ref) !== tip);
    await fetchTips(
      within(SECONDS_TO_FETCH),
      remote,
      news.map(([, tip]) => tip),
    );
    return { news };
  } catch (error) {
    if (host.signal.aborted || !(error instanceof UserError)) throw error;
    return { problem: truncate(oneLine(error.message), 300) };
  }
}

function withDeadline(signal: AbortSignal, seconds: number): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new Refusal(`It did not answer in ${seconds} seconds.`)), seconds * 1000).unref();
  return AbortSignal.any([signal, deadline.signal]);
}
