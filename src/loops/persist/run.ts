import type { ProjectConfig } from "../../config/project-config.ts";
import type { OnReviewEvent } from "../../engine/events.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Criterion, EndingKind, PersistState, StuckCause } from "../../formats/schemas/persist.ts";
import type { Commit } from "../../git/commits.ts";
import { type Repo, withSignal } from "../../git/repository.ts";
import type { RecordPath } from "../../ledger/record-path.ts";
import type { OverBudget } from "../../support/call-meter.ts";
import type { Host } from "../../support/host.ts";
import { identifyProcess } from "../../support/process-identity.ts";
import type { FoundReviewers } from "../shared/reviewers.ts";
import { saveState } from "./store.ts";

/** What the user is asked to accept. An empty `verify` means none. */
export interface Terms {
  criteria: Criterion[];
  verify: string;
}

/** The loop's way to the user. */
export interface PersistListener {
  announce(text: string, tone?: "warning" | "detail"): void;
  /** What is going on during a long step, and undefined once it is over. */
  onActivity(text: string | undefined): void;
  onReviewEvent?: OnReviewEvent;
  /** The terms as the user accepts them. Undefined if they do not, or cannot be asked. */
  accept(proposal: Terms): Promise<Terms | undefined>;
}

/** What the user's machine has to work with. */
export interface PersistSetup extends FoundReviewers {
  rules: ProjectConfig["rules"];
  policy: ProjectConfig["policy"];
  implementers: ReviewerConfig[];
  verifySeconds: number;
}

/** Where the loop was started, as it found it. */
export interface StartingPoint {
  repo: Repo;
  branch: string;
  head: Commit;
  series: RecordPath;
  store: string;
  host: Host;
  listener: PersistListener;
}

/** What every step works on. A step changes `state` in place, and it is saved when the step is over. */
export interface PersistRun extends PersistSetup, Omit<StartingPoint, "branch" | "head"> {
  state: PersistState;
  /** The commit at which the user has let a saved run go on. */
  resumedAt?: string;
}

/** Why a start of the loop is over. A step returns one if it learns something that the state cannot tell. */
export interface PersistEnding {
  kind: EndingKind;
  cause?: StuckCause;
  details?: string[];
  /** The one that a `budget` ending has come to. */
  limit?: OverBudget["limit"];
}

/** The time limit for the one further try that follows a timeout. */
export function timeToRetry(seconds: number): number {
  return Math.ceil(seconds * 1.5);
}

/** Nothing that was established about one commit is carried over to another. */
export function moveHead(state: PersistState, head: Commit): void {
  if (head.id === state.head.id) return;
  Object.assign(state, { head, check: undefined, final: undefined, gate: undefined });
  for (const job of state.jobs) job.reviews = [];
}

/** Runs a process that works in the user's tree. It is put on record, so that the next start can end it after a kill. */
export async function supervised<T>(
  { state, store, listener, host }: PersistRun,
  activity: string,
  start: (onSpawn: (pid: number) => void) => Promise<T>,
): Promise<T> {
  const started: string[] = [];
  listener.onActivity(activity);
  try {
    const result = await start((pid) => {
      started.push(identifyProcess(pid));
      state.processes.push(...started.slice(-1));
      saveState(store, state);
    });
    host.signal.throwIfAborted();
    return result;
  } finally {
    state.processes = state.processes.filter((identity) => !started.includes(identity));
    if (state.processes.length === 0) listener.onActivity(undefined);
  }
}

/** The same run, whose agents, commands and git calls are stopped by `signal` alone. */
export function withOwnSignal(run: PersistRun, signal: AbortSignal): PersistRun {
  return { ...run, host: { ...run.host, signal }, repo: withSignal(run.repo, signal) };
}
