import { resolveReviewer } from "../../config/resolve-reviewer.ts";
import { nameOf } from "../../config/reviewer-entry.ts";
import { loadUserConfig } from "../../config/user-config.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import { findProgram, programOf } from "../../reviewers/invocation.ts";
import type { AgentFailure, AgentOutcome } from "../../reviewers/outcome.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { quote } from "../../support/wording.ts";

export const IMPLEMENTER_WARNING =
  "The implementer edits files and runs commands with your rights, outside any sandbox.";

const DEFAULT_IMPLEMENTERS = ["codex", "claude", "gemini"];

/** The installed implementers, the one that was asked for first. Only the user's own configuration defines them. */
export function findImplementers(host: Host, preferred?: string): [ReviewerConfig, ...ReviewerConfig[]] {
  const user = loadUserConfig(host, PRESETS);
  const configured = user.implementers ?? [];
  // An implementer needs the user's rights for its work, so confining its questions would protect nothing.
  const resolve = (entry: { preset: string }) => resolveReviewer({ ...entry, sandbox: "off" }, user, PRESETS);
  const isInstalled = (agent: ReviewerConfig) => findProgram(agent, host.env) !== undefined;
  const others = configured
    .filter((entry) => nameOf(entry) !== preferred)
    .map(resolve)
    .filter(isInstalled);
  if (preferred === undefined) {
    const defaults = configured.length > 0 ? [] : DEFAULT_IMPLEMENTERS.map((preset) => resolve({ preset }));
    const [first = defaults.find(isInstalled), ...rest] = others;
    if (first) return [first, ...rest];
    throw new Refusal("No implementer is installed.", {
      hint: "Install codex, claude or gemini, or add an [[implementers]] entry to your configuration.",
    });
  }
  const entry =
    configured.find((each) => nameOf(each) === preferred) ??
    (PRESETS.get(preferred)?.kind === "vendor" ? { preset: preferred } : undefined);
  if (!entry) {
    throw new Refusal(`There is no implementer ${quote(preferred)}.`, {
      hint: `Use one of: ${[...new Set([...configured.map(nameOf), ...DEFAULT_IMPLEMENTERS])].join(", ")}`,
    });
  }
  const agent = resolve(entry);
  if (isInstalled(agent)) return [agent, ...others];
  throw new Refusal(`The implementer ${programOf(agent)} is not installed.`, {
    hint: "Install it, or choose another with --implementer.",
  });
}

/** Why a step that needed no answer went wrong, if it did. A program that exits with 0 may well print nothing. */
export function failureOfWork(outcome: AgentOutcome): AgentFailure | undefined {
  if (outcome.status !== "answered") return outcome;
  return outcome.otherwise?.status === "invalid_output" ? undefined : outcome.otherwise;
}
