import type { ProjectConfig } from "../../config/project-config.ts";
import type { AppliedConfig, ReviewerConfig } from "../../formats/schemas/config.ts";
import { loadConfig } from "../../reviewers/load-config.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { findAvailableReviewers } from "../shared/available-reviewers.ts";

/** The configuration with the named reviewers, or else with only the first one that is installed. */
export function chooseReviewers(
  project: ProjectConfig,
  names: readonly string[] | undefined,
  host: Host,
): AppliedConfig & { reviewers: [ReviewerConfig, ...ReviewerConfig[]] } {
  const config = loadConfig(project, host, { reviewers: names });
  const { available, missing } = findAvailableReviewers(config, host);
  const [first, ...others] = available;
  if (!first) {
    throw new Refusal(`jarvis has no reviewer that it can start (tried: ${missing.join(", ")}).`, {
      hint: 'Install claude, codex or gemini, or configure a command reviewer. "spar doctor" checks them.',
    });
  }
  if (names && missing.length > 0) host.notify(`Reviewing without ${missing.join(", ")}, which jarvis cannot start.`);
  return { ...config, reviewers: [first, ...(names ? others : [])] };
}
