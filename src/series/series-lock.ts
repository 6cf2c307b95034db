import path from "node:path";
import type { Host } from "../support/host.ts";
import { acquireLock } from "../support/lock.ts";

export const SERIES_LOCK = ".spar-lock";

/** Makes the folder if it is missing. A series' lock is taken before that of its backup. */
export async function withSeriesLock<T>(folder: string, host: Host, write: () => Promise<T>): Promise<T> {
  const onWait = (holder: number) => host.notify(`Waiting for process ${holder}, which is writing to this series.`);
  const release = await acquireLock(path.join(folder, SERIES_LOCK), { signal: host.signal, onWait });
  try {
    return await write();
  } finally {
    release();
  }
}
