import type { OnReviewEvent } from "../../engine/events.ts";
import type { Repo } from "../../git/repository.ts";
import type { Host } from "../../support/host.ts";
import type { Settings } from "./settings.ts";
import type { StateFolder } from "./state/folder.ts";

/** One run of jarvis in one working tree. */
export interface Session {
  repo: Repo;
  state: StateFolder;
  settings: Settings;
  host: Host;
  /** `watch` stays running. A `tick` is woken by someone else. */
  isResident: boolean;
  /** In epoch seconds. */
  now(): number;
  /** Lets the caller show a review while it runs. `subject` is a phrase such as "your edits to 2 files". */
  showReview<T>(change: string, review: (onEvent?: OnReviewEvent) => Promise<T>): Promise<T>;
}

export function epochSeconds(): number {
  return Date.now() / 1000;
}
