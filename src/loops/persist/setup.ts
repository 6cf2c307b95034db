import { loadProject } from "../../config/load-project.ts";
import { loadUserConfig } from "../../config/user-config.ts";
import type { PersistOptions } from "../../formats/schemas/persist.ts";
import { type Commit, resolveCommit } from "../../git/commits.ts";
import { findForkPoint } from "../../git/fork-point.ts";
import type { Repo } from "../../git/repository.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { countOf } from "../../support/wording.ts";
import { findImplementers, IMPLEMENTER_WARNING } from "../shared/implementer.ts";
import { listNames, requireReviewers } from "../shared/reviewers.ts";
import { describeUnpriced } from "../shared/spending.ts";
import type { PersistRun, PersistSetup, StartingPoint } from "./run.ts";

const DEFAULT_VERIFY_SECONDS = 1800;

/** Finds the reviewers and implementers without starting any. The project's settings are those of the commit `head`. */
export async function findSetup({ repo, head, host }: StartingPoint, options: PersistOptions): Promise<PersistSetup> {
  const project = await loadProject(repo, head.id);
  return {
    ...requireReviewers(project, host, options.reviewers),
    rules: project.rules,
    policy: project.policy,
    implementers: findImplementers(host, options.implementer),
    verifySeconds: loadUserConfig(host, PRESETS).timeout_seconds ?? DEFAULT_VERIFY_SECONDS,
  };
}

/** The merge base. Undefined on the default branch, where the change begins with the run. */
export async function findBase(repo: Repo, head: Commit, { base }: PersistOptions): Promise<Commit | undefined> {
  const fork = await findForkPoint(repo, head.id, base);
  if ("problem" in fork) throw fork.problem;
  return fork.isOnBranch ? undefined : resolveCommit(repo, fork.commit, "The merge base");
}

export function announceSetup({ state, listener, missing, implementers, config }: PersistRun): void {
  const { tier, seats } = state.panel;
  const seating = seats.map(({ name, standpoint }) => `${name} (${standpoint.split(":")[0]?.toLowerCase()})`);
  const others = state.options.reviewers ? "--reviewers names no other." : "No other is configured.";
  const absence = missing.length > 0 ? `Missing: ${listNames(missing)}.` : others;
  listener.announce(`Tier ${tier}. Verifiers: ${seating.join(", ")}. Implementer: ${implementers[0]?.name}.`);
  if (tier === 3)
    listener.announce(`Only ${seats[0]?.reviewer} can review, so there is no consensus. ${absence}`, "warning");
  else if (missing.length > 0) listener.announce(absence, "warning");
  const loopsLeft = state.loop_limit - state.returns;
  if (state.rounds_left > 0 && state.rounds_left < loopsLeft) {
    const left = countOf(state.rounds_left, "final round");
    listener.announce(`Up to ${left}: the code cap comes before --max-loops (${loopsLeft}).`, "detail");
  }
  const unpriced = describeUnpriced([...implementers, ...config.reviewers], state.options);
  if (unpriced) listener.announce(unpriced, "warning");
  listener.announce(IMPLEMENTER_WARNING, "warning");
}
