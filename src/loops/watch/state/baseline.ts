import { readStateFile, type StateFolder } from "./folder.ts";
import { formatKeyValues, numberIn, parseKeyValues } from "./key-values.ts";
import { writeStateFile } from "./write.ts";

/** Stands for the head of a branch that has no commit yet. */
export const NO_COMMIT = "none";
/** Stands in `failed` when it was no review that failed. The next snapshot that succeeds ends that backoff. */
export const SNAPSHOT_FAILED = "snapshot";
/** Stands in `failed` when the daily limit had no room for a review. That is not counted among the `failures`. */
export const LIMIT_REACHED = "limit";
export const NO_FAILURES = { failures: 0, failed: "", retry: 0 };

/** The `baseline` file, under its own key names. Times are epoch seconds, and 0 means never. */
export interface Baseline {
  /** The lines that the last review showed, and those of them under `risk`. */
  lines: number;
  risk: number;
  /** The last head that was reviewed or adopted. Empty if unknown. */
  head: string;
  /** The user was told that a review waits. */
  deferred: boolean;
  /** Ticks since first boot, counted until the warm-up is over. */
  boot: number;
  mirrored: boolean;
  /** The snapshot that the last tick saw, and when its last edit was made. */
  seen: string;
  edited: number;
  /** When the uncommitted work that is due was first seen. */
  due: number;
  /** When uncommitted work was last reviewed. */
  reviewed: number;
  /** Failed reviews in a row, what triggered the last, and when to try again. */
  failures: number;
  failed: string;
  retry: number;
}

export function readBaseline(state: StateFolder): Baseline {
  const pairs = parseKeyValues(readStateFile(state.baseline));
  const head = pairs.get("head") ?? "";
  return {
    lines: numberIn(pairs, "lines"),
    risk: numberIn(pairs, "risk"),
    head: head === NO_COMMIT || /^[0-9a-f]{7,64}$/.test(head) ? head : "",
    deferred: pairs.get("deferred") === "1",
    boot: numberIn(pairs, "boot"),
    mirrored: pairs.get("mirrored") === "1",
    seen: pairs.get("seen") ?? "",
    edited: numberIn(pairs, "edited"),
    due: numberIn(pairs, "due"),
    reviewed: numberIn(pairs, "reviewed"),
    failures: numberIn(pairs, "failures"),
    failed: pairs.get("failed") ?? "",
    retry: numberIn(pairs, "retry"),
  };
}

/** Keys that another version wrote are kept. */
export function writeBaseline(state: StateFolder, baseline: Baseline): void {
  const own = Object.entries(baseline).map(
    ([key, value]) => [key, typeof value === "boolean" ? Number(value) : value] as const,
  );
  const foreign = [...parseKeyValues(readStateFile(state.baseline))].filter(([key]) => !Object.hasOwn(baseline, key));
  writeStateFile(state.baseline, formatKeyValues([...own, ...foreign]));
}
