import path from "node:path";
import type { Policy } from "../formats/schemas/config.ts";
import type { Omission } from "../formats/schemas/round.ts";
import type { Change } from "../git/diff.ts";
import { uniqueBy } from "../support/collections.ts";
import { matchGlobs } from "../support/glob.ts";

const LOCK_FILES = new Set([
  "package-lock.json",
  "npm-shrinkwrap.json",
  "yarn.lock",
  "pnpm-lock.yaml",
  "bun.lock",
  "deno.lock",
  "Cargo.lock",
  "go.sum",
  "poetry.lock",
  "Pipfile.lock",
  "pdm.lock",
  "uv.lock",
  "pixi.lock",
  "Gemfile.lock",
  "composer.lock",
  "mix.lock",
  "pubspec.lock",
  "Podfile.lock",
  "Package.resolved",
  "packages.lock.json",
  "gradle.lockfile",
  "flake.lock",
]);

/** The most that `planShowingAll` may come to. It is fixed, so that a packet does not depend on who reviews it. */
export const MAX_BYTES_SHOWN_AFTER_ALL = 400_000;

export type DiffPolicy = Pick<Policy, "exclude" | "require_reviewed">;

/** What the diff is to do with one changed file. */
export interface FilePlan {
  change: Change;
  /** Why its content is left out. git describes a binary or a submodule in a line or two, which the diff keeps. */
  reason?: "lock-file" | "excluded" | "binary" | "submodule";
  /** Not even embedded data may be left out. */
  isRequired: boolean;
  /** Reviewers were not shown what it held before, so its change alone would not do. */
  needsWhole: boolean;
}

/** `leftOutBefore` is what earlier rounds have not shown, by its path in the base. */
export function planFiles(
  changes: readonly Change[],
  policy: DiffPolicy,
  leftOutBefore: readonly Omission[],
): FilePlan[] {
  const [ruleFor, isRequired] = [reasonByPath(policy), matchGlobs(policy.require_reviewed ?? [])];
  const earlierReasons = new Map(leftOutBefore.map(({ path, reason }) => [path, reason]));
  return changes.map((change): FilePlan => {
    const [before, now] = [ruleFor(change.oldPath), ruleFor(change.path)];
    const earlier = earlierReasons.get(change.oldPath);
    const wasUnseen = Boolean(before ?? (earlier === "embedded-data" ? isRequired(change.path) : earlier));
    return {
      change,
      // Both names must qualify, or moving a file into an excluded folder would hide its change.
      reason: change.content === "text" ? before && now : change.content,
      isRequired: isRequired(change.path),
      needsWhole: wasUnseen && !now && Boolean(change.oldBlob && change.newBlob),
    };
  });
}

/** Why a file is left out for its path alone, if it is. */
export function reasonByPath(policy: DiffPolicy): (file: string) => FilePlan["reason"] {
  const [isExcluded, isRequired] = [matchGlobs(policy.exclude ?? []), matchGlobs(policy.require_reviewed ?? [])];
  return (file) => {
    if (isRequired(file)) return undefined;
    return LOCK_FILES.has(path.basename(file)) ? "lock-file" : isExcluded(file) ? "excluded" : undefined;
  };
}

/** If nothing else changed, the plans that show the lock files and the excluded files after all. */
export function planShowingAll(plans: readonly FilePlan[]): FilePlan[] | undefined {
  if (!plans.every(({ reason }) => reason) || !plans.some(isLeftOutByPath)) return undefined;
  return plans.map((plan) => (isLeftOutByPath(plan) ? { ...plan, reason: undefined } : plan));
}

export function isLeftOutByPath({ reason }: FilePlan): boolean {
  return reason === "lock-file" || reason === "excluded";
}

/** What is still unseen after a round: its own omissions, and the earlier ones under their present paths. */
export function carryOmissions(
  leftOutBefore: readonly Omission[],
  round: { changes: readonly Change[]; omitted: readonly Omission[]; shownWhole?: ReadonlySet<string> },
): Omission[] {
  const newPaths = new Map(round.changes.map(({ oldPath, path }) => [oldPath, path]));
  const carried = leftOutBefore
    .map(({ path, reason }) => ({ path: newPaths.get(path) ?? path, reason }))
    .filter(({ path }) => !round.shownWhole?.has(path));
  return uniqueBy([...round.omitted, ...carried], ({ path }) => path);
}
