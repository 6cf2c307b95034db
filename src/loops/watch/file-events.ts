import fs from "node:fs";
import path from "node:path";
import { headMarkers, listIgnoredFolders } from "../../git/activity.ts";
import { errorMessage } from "../../support/errors.ts";
import type { Session } from "./session.ts";

const MARKER_INTERVAL_MS = 1000;

export interface FileListener {
  /** Paths from the top of the repository. */
  onEdit(paths: string[]): void;
  onHeadMove(): void;
  /** There are no edit events, or no more. */
  onEventsLost(reason: string): void;
}

/** Starts no process once it is listening. Returns the function that ends it. */
export async function listenForFiles(session: Session, listener: FileListener): Promise<() => Promise<void>> {
  const markers = headMarkers(session.repo);
  // Node also calls once for a file that does not exist, with a time of 0.
  const onStat = ({ mtimeMs }: fs.Stats) => mtimeMs > 0 && listener.onHeadMove();
  for (const marker of markers) fs.watchFile(marker, { interval: MARKER_INTERVAL_MS }, onStat);
  const subscription = await subscribe(session, listener).catch((error) => listener.onEventsLost(errorMessage(error)));
  return async () => {
    for (const marker of markers) fs.unwatchFile(marker, onStat);
    await subscription?.unsubscribe();
  };
}

async function subscribe({ repo, state, host }: Session, listener: FileListener) {
  if (host.env.JARVIS_POLL) throw new Error("JARVIS_POLL is set");
  // It is an optional dependency, and out of reach of a bundle that lives in the user's cache.
  const watcher = await import("@parcel/watcher").catch(() => {
    throw new Error("@parcel/watcher is not installed");
  });
  const ignore = [path.join(repo.root, ".git"), state.folder, ...(await listIgnoredFolders(repo))];
  // Left to choose, the library would start a shell to look for Watchman.
  const backend = process.platform === "darwin" ? "fs-events" : "inotify";
  return watcher.subscribe(
    repo.root,
    (error, events) =>
      error
        ? listener.onEventsLost(error.message)
        : listener.onEdit(events.map((event) => path.relative(repo.root, event.path))),
    { ignore, backend },
  );
}
