import type { ConfigOverrides } from "../config/applied-config.ts";
import { applyConfig } from "../config/applied-config.ts";
import type { ProjectConfig } from "../config/project-config.ts";
import { loadUserConfig } from "../config/user-config.ts";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import type { Host } from "../support/host.ts";
import { PRESETS } from "./presets.ts";

export function loadConfig(project: ProjectConfig, host: Host, overrides?: ConfigOverrides): AppliedConfig {
  return applyConfig(loadUserConfig(host, PRESETS), project, PRESETS, overrides);
}
