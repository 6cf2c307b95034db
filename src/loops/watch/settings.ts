import type { Limits } from "../../formats/schemas/budget.ts";
import type { RemarkSeverity } from "../../formats/schemas/watch.ts";
import { isOneOf, keysOf } from "../../support/collections.ts";
import { UsageError } from "../../support/errors.ts";
import { globProblem, matchGlobs } from "../../support/glob.ts";
import { quote } from "../../support/wording.ts";
import { parseDuration } from "../shared/duration.ts";
import { parseLimits } from "../shared/limits.ts";
import type { KeyValues } from "./state/key-values.ts";

/** Every setting, with its line of help. */
export const SETTINGS = {
  strength: "low, medium (default) or high. Sets the next three",
  active: "Time between wakes with work in progress, such as 4m",
  idle: "Time between wakes without any",
  debounce: "How long edits and chat must be quiet before a review",
  warmup: "Ticks after first boot that use the active time (default 3)",
  paths: "Paths or globs to watch, with commas (default all)",
  ignore: "Paths or globs never to review, not even in commits",
  risk: "Paths or globs where one changed line matters",
  focus: "Folder of notes to weigh first (default .claude/jarvis/focus)",
  mirror: "The authorship note: on (default) or off",
  plan: "off, or a file or URL to draft a new plan from",
  "daily-calls": "The most reviewer calls in a day, or off (default)",
  "daily-cost": "The most US dollars in a day, of the cost that claude and opencode report, or off (default)",
  reviewers: "Who reviews (default the first one that is installed)",
  threshold: "Lowest severity spoken: low, medium (default) or high",
};
export type SettingKey = keyof typeof SETTINGS;
export const SETTING_KEYS = keysOf(SETTINGS);
export const LIMIT_KEYS = ["daily-calls", "daily-cost"] as const;

export const SEVERITIES = ["low", "medium", "high"] as const;
export const MAX_WAKE_SECONDS = 3600;
export const MIN_WAKE_SECONDS = 60;

export const STRENGTHS = {
  low: { active: 480, idle: 2400, debounce: 120, aliases: ["약", "약하게", "느슨", "relaxed", "1"] },
  medium: { active: 240, idle: 1500, debounce: 90, aliases: ["중", "보통", "normal", "2"] },
  high: { active: 180, idle: 720, debounce: 60, aliases: ["강", "강하게", "촘촘", "aggressive", "3"] },
};
export type Strength = keyof typeof STRENGTHS;

/** Durations are in seconds. */
export interface Settings {
  strength: Strength;
  active: number;
  idle: number;
  debounce: number;
  warmup: number;
  /** Uncommitted work there is reviewed: it is under `paths` or `risk`, and not under `ignore`. */
  isWatched(path: string): boolean;
  isIgnored(path: string): boolean;
  isRisky(path: string): boolean;
  focus?: string;
  mirror: boolean;
  reviewsPlan: boolean;
  /** For a day. */
  limits: Limits;
  reviewers?: string[];
  threshold: RemarkSeverity;
}

/** A value that makes no sense is a usage error. What is merely adjusted or ignored is a warning. */
export function resolveSettings(given: KeyValues, warn: (message: string) => void): Settings {
  for (const key of given.keys()) {
    if (!isOneOf(SETTING_KEYS, key)) warn(`Ignoring the unknown argument ${quote(key)}.`);
  }
  const asked = given.get("strength") ?? "medium";
  const strength = findStrength(asked) ?? "medium";
  if (!findStrength(asked)) warn(`The strength ${quote(asked)} is unknown, so it is medium. Use low, medium or high.`);

  function duration(key: "active" | "idle" | "debounce", least: number): number {
    const text = given.get(key);
    if (text === undefined) return STRENGTHS[strength][key];
    const seconds = parseDuration(text, "m") ?? refuse(key, text, "is not a duration", "90s");
    const clamped = Math.min(Math.max(seconds, least), MAX_WAKE_SECONDS);
    if (clamped !== seconds) warn(`${key}=${text} is outside ${least}-${MAX_WAKE_SECONDS} s, so it is ${clamped} s.`);
    return clamped;
  }

  const warmup = given.get("warmup") ?? "3";
  const [paths, reviewers] = [listIn(given, "paths"), listIn(given, "reviewers")];
  const isInPaths = paths.length > 0 ? matchPaths("paths", paths) : () => true;
  const isIgnored = matchPaths("ignore", listIn(given, "ignore"));
  const isRisky = matchPaths("risk", listIn(given, "risk"));
  const [calls, cost] = LIMIT_KEYS.map((key) => (given.get(key)?.toLowerCase() === "off" ? undefined : given.get(key)));
  return {
    strength,
    active: duration("active", MIN_WAKE_SECONDS),
    idle: duration("idle", MIN_WAKE_SECONDS),
    debounce: duration("debounce", 0),
    warmup: /^\d{1,9}$/.test(warmup) ? Number(warmup) : refuse("warmup", warmup, "is not a whole number", "3"),
    isWatched: (path) => (isInPaths(path) || isRisky(path)) && !isIgnored(path),
    isIgnored,
    isRisky,
    focus: given.get("focus") || undefined,
    mirror: choose(given, "mirror", ["on", "off"], "on") === "on",
    reviewsPlan: given.get("plan")?.toLowerCase() !== "off",
    limits: parseLimits("daily-", calls, cost),
    reviewers: reviewers.length > 0 ? reviewers : undefined,
    threshold: choose(given, "threshold", SEVERITIES, "medium"),
  };
}

export function findStrength(word: string): Strength | undefined {
  const name = word.trim().toLowerCase().normalize("NFC");
  return keysOf(STRENGTHS).find((strength) => strength === name || STRENGTHS[strength].aliases.includes(name));
}

function listIn(given: KeyValues, key: string): string[] {
  return (given.get(key) ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function choose<Value extends string>(given: KeyValues, key: string, values: readonly Value[], usual: Value): Value {
  const value = given.get(key)?.toLowerCase() ?? usual;
  return isOneOf(values, value) ? value : refuse(key, value, `is not one of ${values.join(", ")}`, usual);
}

/** An entry names a file, a folder or a glob. As in git, `*.sql` matches at any depth. */
function matchPaths(key: string, entries: readonly string[]): (path: string) => boolean {
  const globs = entries.flatMap((entry) => {
    const problem = /^!|[{}]/.test(entry) ? 'uses "!" or braces, which these globs lack' : globProblem(`${entry}/`);
    if (problem) refuse(key, entry, problem, "src/billing,**/*.sql");
    // A folder may really be called "[id]".
    const literal = entry.replace(/[[\]]/g, "\\$&");
    return [`${/^[^/]*\*[^/]*$/.test(entry) ? "**/" : ""}${entry}/`, `${literal}/`];
  });
  return matchGlobs(globs);
}

function refuse(key: string, value: string, problem: string, example: string): never {
  throw new UsageError(`${key}: ${quote(value)} ${problem}.`, { hint: `Write, for instance, ${key}=${example}` });
}
