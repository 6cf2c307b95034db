import fs from "node:fs";
import { errorCode } from "../../../support/errors.ts";
import { readStateFile, type StateFolder } from "./folder.ts";
import { numberIn, parseKeyValues } from "./key-values.ts";

const GRACE_SECONDS = 120;

export interface WatcherStatus {
  state: string;
  nextWake: number;
  strength: string;
  /** Such as "2/5". Empty without a plan. */
  plan: string;
  /** Today's calls and cost, in words. Empty without a daily limit. */
  spent?: string;
  isAtLimit?: boolean;
  /** Failed reviews in a row. */
  failures: number;
  /** Undefined under a host's loop, where no process stays. */
  isResidentAlive?: boolean;
  isReviewAlive?: boolean;
  isFlaggedStopped: boolean;
}

export function readStatus(state: StateFolder): WatcherStatus {
  const pairs = parseKeyValues(readStateFile(state.status));
  const isAlive = (key: string) => (numberIn(pairs, key) > 0 ? exists(numberIn(pairs, key)) : undefined);
  // The line goes to a terminal, so only the expected shapes get through.
  const shaped = (key: string, shape: RegExp) => shape.exec(pairs.get(key) ?? "")?.[0] ?? "";
  return {
    state: pairs.get("state") ?? "",
    nextWake: numberIn(pairs, "next_wake") || numberIn(pairs, "tick"),
    strength: shaped("strength", /^\p{L}{1,12}$/u),
    plan: shaped("plan", /^\d+\/[1-9]\d*$/),
    spent: shaped("spent", /^[\w ,.()]{1,100}$/),
    isAtLimit: pairs.get("at_limit") === "1",
    failures: numberIn(pairs, "failures"),
    isResidentAlive: isAlive("pid"),
    isReviewAlive: isAlive("review_pid"),
    isFlaggedStopped: fs.existsSync(state.stopped),
  };
}

export function formatStatusLine(status: WatcherStatus, now: number): string {
  const parts = [`🤖 JARVIS ${describeActivity(status, now)}`, status.strength, status.plan && `plan ${status.plan}`];
  return [...parts, status.spent && `today ${status.spent}`].filter(Boolean).join(" · ");
}

/** Short enough for a status line: `45s`, `4m`, `1h 5m` or `3d`. */
export function formatSpan(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 120 && Math.round(seconds) !== 60) return `${Math.round(seconds)}s`;
  if (minutes < 60) return `${minutes}m`;
  if (minutes >= 48 * 60) return `${Math.floor(minutes / 60 / 24)}d`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 > 0 ? ` ${minutes % 60}m` : ""}`;
}

function describeActivity(status: WatcherStatus, now: number): string {
  const late = now - status.nextWake;
  if (status.isFlaggedStopped || status.isResidentAlive === false) return "stopped";
  if (status.state === "reviewing" && status.isReviewAlive !== false) return "reviewing";
  const failing = status.failures > 0 && `last ${status.failures > 1 ? `${status.failures} reviews` : "review"} failed`;
  if (late < 0)
    return `${status.isAtLimit ? "daily limit reached" : failing || "watching"} · next wake in ${formatSpan(Math.ceil(-late))}`;
  if (late <= GRACE_SECONDS) return failing || "checking";
  return `stalled${status.nextWake > 0 ? ` for ${formatSpan(late)}` : ""} · resume with: jarvis watch`;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
