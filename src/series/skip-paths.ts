import { loadProject } from "../config/load-project.ts";
import type { FullPolicy } from "../config/policy-keys.ts";
import type { Omission } from "../formats/schemas/round.ts";
import type { Range } from "../git/diff.ts";
import { listRawChanges, touchedPaths } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { ignoreUserError } from "../support/errors.ts";
import { matchGlobs } from "../support/glob.ts";

/**
 * The changed paths, if the `skip_paths` of the policy at `policyCommit` holds them all and `require_reviewed` none.
 * A policy that cannot be read there skips nothing.
 */
export async function findSkippedPaths(
  repo: Repo,
  range: Range,
  policyCommit: string,
  own: FullPolicy,
): Promise<string[] | undefined> {
  const policy = (await loadProject(repo, policyCommit).catch(ignoreUserError))?.policy;
  if (!policy?.skip_paths.length) return undefined;
  const changes = await listRawChanges(repo, range);
  const isSkipped = matchGlobs(policy.skip_paths);
  const isRequired = matchGlobs([...policy.require_reviewed, ...own.require_reviewed]);
  const holdsAll = changes.length > 0 && touchedPaths(changes).every((path) => isSkipped(path) && !isRequired(path));
  return holdsAll ? changes.map(({ path }) => path) : undefined;
}

export function asOmissions(skipped: readonly string[]): Omission[] {
  return skipped.map((path) => ({ path, reason: "skipped" }));
}
