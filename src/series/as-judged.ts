import { loadProject } from "../config/load-project.ts";
import { policyInForce, underPolicy } from "../gate/policy.ts";
import type { Repo } from "../git/repository.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { ignoreUserError } from "../support/errors.ts";

/**
 * Rounds of `series` under the policy that the gate judges them by. While the project's file cannot be read, they stay
 * as they were recorded, which is enough to list findings and never to pass a change.
 */
export async function asJudged(
  repo: Repo,
  rounds: readonly RecordedRound[],
  series: readonly RecordedRound[] = rounds,
): Promise<RecordedRound[]> {
  const project = await loadProject(repo).catch(ignoreUserError);
  const policy = project && policyInForce(series, project.policy);
  return rounds.map((recorded) => (policy ? underPolicy(recorded, policy) : recorded));
}
