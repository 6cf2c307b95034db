import type { ConfigOverrides } from "../config/applied-config.ts";
import { applyConfig } from "../config/applied-config.ts";
import type { ProjectConfig } from "../config/project-config.ts";
import { loadUserConfig } from "../config/user-config.ts";
import type { AppliedConfig, ReviewerConfig } from "../formats/schemas/config.ts";
import type { Host } from "../support/host.ts";
import { findProgram } from "./invocation.ts";
import { PRESETS } from "./presets.ts";

export function loadConfig(project: ProjectConfig, host: Host, overrides?: ConfigOverrides): AppliedConfig {
  return applyConfig(loadUserConfig(host, PRESETS), project, PRESETS, overrides);
}

/** The required reviewers that `spar run` could start now. */
export function startableReviewers({ reviewers }: AppliedConfig, { env }: Host): ReviewerConfig[] {
  return reviewers.filter(
    (reviewer) => reviewer.required && (reviewer.preset === "native" || findProgram(reviewer, env)),
  );
}
