import type { ProjectConfig } from "../../config/project-config.ts";
import type { Host } from "../../support/host.ts";
import { type FoundReviewers, findReviewers } from "../shared/reviewers.ts";

/**
 * The reviewers that evaluate, or undefined if none that counts toward a gate can be started. A required one that the
 * user chose and has not installed is `missing` and stays among them, so that no evaluation can pass without it.
 */
export function findEvaluators(policy: ProjectConfig, host: Host): FoundReviewers | undefined {
  const { config, missing: absent } = findReviewers(policy, host);
  if (!config.reviewers.some(({ required }) => required)) return undefined;
  // The default list is only a guess at what is installed, and a native reviewer needs a host agent.
  const missing = absent.filter(
    ({ required, preset }) => required && preset !== "native" && config.source.kind !== "default",
  );
  return { config: { ...config, reviewers: [...config.reviewers, ...missing] }, missing };
}
