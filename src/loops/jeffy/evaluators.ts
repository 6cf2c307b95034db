import type { ProjectConfig } from "../../config/project-config.ts";
import type { AppliedConfig } from "../../formats/schemas/config.ts";
import { loadConfig } from "../../reviewers/load-config.ts";
import type { Host } from "../../support/host.ts";
import { findAvailableReviewers } from "../shared/available-reviewers.ts";

export interface Panel {
  /** Its reviewers are the ones that evaluate. */
  config: AppliedConfig;
  /** Required reviewers that the user chose and has not installed. While there is one, no evaluation can pass. */
  missing: string[];
}

/** Undefined if no reviewer that counts toward a gate can be started. */
export function findEvaluators(policy: ProjectConfig, host: Host): Panel | undefined {
  const config = loadConfig(policy, host);
  const { available } = findAvailableReviewers(config, host);
  if (!available.some(({ required }) => required)) return undefined;
  // The default list is only a guess at what is installed, and a native reviewer needs a host agent.
  const chosen = config.source.kind === "default" ? [] : config.reviewers.filter(({ preset }) => preset !== "native");
  const missing = chosen.filter((reviewer) => reviewer.required && !available.includes(reviewer));
  return { config: { ...config, reviewers: [...available, ...missing] }, missing: missing.map(({ name }) => name) };
}
