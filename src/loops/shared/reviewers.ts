import type { ProjectConfig } from "../../config/project-config.ts";
import type { AppliedConfig, ReviewerConfig } from "../../formats/schemas/config.ts";
import { findProgram } from "../../reviewers/invocation.ts";
import { loadConfig } from "../../reviewers/load-config.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";

export interface FoundReviewers {
  /** Its `reviewers` are those that a loop can start by itself. */
  config: AppliedConfig;
  /** Those that are not installed, and native ones, which need a host agent. */
  missing: ReviewerConfig[];
}

/** Sorts the named reviewers, or else all that are configured, by whether a loop can start them. */
export function findReviewers(project: ProjectConfig, host: Host, names?: readonly string[]): FoundReviewers {
  const config = loadConfig(project, host, { reviewers: names });
  const reviewers = config.reviewers.filter((reviewer) => findProgram(reviewer, host.env));
  return { config: { ...config, reviewers }, missing: config.reviewers.filter((each) => !reviewers.includes(each)) };
}

/** Like `findReviewers`, for a loop that cannot work without one. `first` is the one that the user put first. */
export function requireReviewers(
  project: ProjectConfig,
  host: Host,
  names?: readonly string[],
): FoundReviewers & { first: ReviewerConfig } {
  const found = findReviewers(project, host, names);
  const [first] = found.config.reviewers;
  if (first) return { ...found, first };
  throw new Refusal(`There is no reviewer that spar can start by itself (missing: ${listNames(found.missing)}).`, {
    hint: 'Install claude, codex or gemini, or configure a command reviewer. "spar doctor" shows what is wrong.',
  });
}

export function listNames(agents: readonly { name: string }[]): string {
  return agents.map(({ name }) => name).join(", ");
}
