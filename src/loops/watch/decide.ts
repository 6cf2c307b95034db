import type { Interval, TickOutput, Trigger } from "../../formats/schemas/watch.ts";
import { MAX_WAKE_SECONDS, MIN_WAKE_SECONDS, type Settings } from "./settings.ts";
import type { Baseline } from "./state/baseline.ts";

// Every rule of timing, as pure functions of the saved state, what was observed and the clock.

export const RISK_QUIET_SECONDS = 10;
const RISK_SPACING_SECONDS = 60;
const MIN_REST_SECONDS = 60;
const RESTS_IN_LONGEST_WAIT = 5;
const MAX_RESET_SECONDS = 7 * 24 * 3600;

export type Timing = Pick<Settings, "active" | "idle" | "debounce" | "warmup">;

export interface TickFacts {
  now: number;
  isResident: boolean;
  hasNewCommits: boolean;
  /** The weightiest kind of uncommitted content that no review has seen. */
  newContent?: "edit" | "risk";
  isWholePlanDue: boolean;
  chatAt: number;
}

export type Wait = "chat" | "edits" | "spacing" | "backoff";

export type TickDecision =
  | { action: "quiet" }
  | { action: "review"; trigger: Trigger }
  | { action: "deferred"; trigger: Trigger; waitsFor: Wait; until: number };

export function decide(baseline: Baseline, facts: TickFacts, timing: Timing): TickDecision {
  const due = dueTriggers(baseline, facts).map((trigger) => ({
    trigger,
    ...longestWait(trigger, baseline, facts, timing),
  }));
  const ready = due.find(({ until }) => until <= facts.now);
  if (ready) return { action: "review", trigger: ready.trigger };
  const [soonest] = due.toSorted((a, b) => a.until - b.until);
  return soonest ? { action: "deferred", ...soonest } : { action: "quiet" };
}

export interface Wake {
  interval: Interval;
  seconds: number;
}

/** `next` is what `decide` says of the state that the tick leaves behind. */
export function nextWake(
  { action, isDirty, next }: { action: TickOutput["action"]; isDirty: boolean; next: TickDecision },
  baseline: Baseline,
  { now, isResident }: Pick<TickFacts, "now" | "isResident">,
  timing: Timing,
): Wake {
  const wakeAt = (interval: Interval, time: number) => ({ interval, seconds: Math.max(1, Math.ceil(time - now)) });
  if (action === "failed") return wakeAt("backoff", baseline.retry);
  // A resident watcher can wake at the very moment when a waiting review may start.
  if (isResident && next.action === "review") return wakeAt("debounce", now);
  if (isResident && next.action === "deferred") return wakeAt(INTERVAL_OF_WAIT[next.waitsFor], next.until);
  if (action === "deferred") return { interval: "debounce", seconds: timing.debounce };
  const interval = action === "reviewed" || isDirty || baseline.boot < timing.warmup ? "active" : "idle";
  return { interval, seconds: timing[interval] };
}

/** The quota's reset if it is known. Otherwise the wait is twice `active`, and doubles with each failure. */
export function retryTime(failures: number, resetsAt: number | undefined, now: number, { active }: Timing): number {
  if (resetsAt === undefined || resetsAt <= now) return now + Math.min(active * 2 ** failures, MAX_WAKE_SECONDS);
  return Math.min(Math.max(resetsAt, now + MIN_WAKE_SECONDS), now + MAX_RESET_SECONDS);
}

export function isChatting({ chatAt, now }: Pick<TickFacts, "chatAt" | "now">, { debounce }: Timing): boolean {
  return after(chatAt, debounce, now) > now;
}

/** How long a file has to stay as it is to count as resting. A short `debounce` must not make a heartbeat pass for that. */
export function restSeconds({ debounce }: Timing): number {
  return Math.max(debounce, MIN_REST_SECONDS);
}

/** How long work that is due waits for a pause in the edits. */
export function longestEditWait(timing: Timing): number {
  return RESTS_IN_LONGEST_WAIT * restSeconds(timing);
}

const INTERVAL_OF_WAIT = { chat: "debounce", edits: "debounce", spacing: "active", backoff: "backoff" } as const;

function dueTriggers({ failed }: Baseline, { hasNewCommits, newContent, isWholePlanDue }: TickFacts): Trigger[] {
  const due = [...(hasNewCommits ? (["commit"] as const) : []), ...(newContent ? [newContent] : [])];
  if (due.length === 0) return isWholePlanDue ? ["plan"] : [];
  // Commits that keep failing must not starve the work beside them.
  return failed === "commit" ? due.reverse() : due;
}

function longestWait(trigger: Trigger, baseline: Baseline, facts: TickFacts, timing: Timing) {
  const { active, debounce } = timing;
  const { now, chatAt, isResident } = facts;
  const isWork = trigger === "edit" || trigger === "risk";
  const quiet = trigger === "risk" ? Math.min(debounce, RISK_QUIET_SECONDS) : debounce;
  const spacing = trigger === "risk" ? RISK_SPACING_SECONDS : active;
  const latest = after(baseline.due, longestEditWait(timing), now) || Infinity;
  const waits: { waitsFor: Wait; until: number }[] = [
    { waitsFor: "chat", until: after(chatAt, debounce, now) },
    { waitsFor: "edits", until: isWork ? Math.min(after(baseline.edited, quiet, now), latest) : 0 },
    { waitsFor: "spacing", until: isWork && isResident ? after(baseline.reviewed, spacing, now) : 0 },
    { waitsFor: "backoff", until: isResident ? baseline.retry : 0 },
  ];
  return waits.reduce((longest, wait) => (wait.until > longest.until ? wait : longest));
}

/** A time in the future was written before the clock was set back, and holds nothing up. */
function after(time: number, seconds: number, now: number): number {
  return time > 0 && time <= now ? time + seconds : 0;
}
