import { loadProject } from "../config/load-project.ts";
import type { GateCase } from "../gate/gate-case.ts";
import type { Repo } from "../git/repository.ts";
import { ignoreUserError } from "../support/errors.ts";

/**
 * Adds the `require_reviewed` of the merge base, so that a branch cannot drop it. It is read only if something is not
 * reviewed. A file that cannot be read there asks for nothing, since the branch may be its repair.
 */
export async function withBasePolicy(repo: Repo, gateCase: GateCase): Promise<GateCase> {
  const { start } = gateCase.scope;
  if (gateCase.notReviewed.length === 0 || typeof start !== "object" || !("commit" in start)) return gateCase;
  const project = await loadProject(repo, start.commit).catch(ignoreUserError);
  return {
    ...gateCase,
    basePolicy: project && { revision: start.commit, require_reviewed: project.policy.require_reviewed },
  };
}
