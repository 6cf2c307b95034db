import type { Chain } from "../../gate/chain.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { pathsOfFingerprints } from "../../packet/fingerprints.ts";
import { digestGuidance, findGuidance } from "../../packet/guidance.ts";
import { treeFiles } from "../../packet/tree-files.ts";
/**
 * Whether a chain's reviewers had guidance that the branch could not choose. That of a commit in the history of `start`
 * is the project's own. That of any other, such as a stacked parent, has to be what `start` has.
 */
export async function hadSoundGuidance(repo: Repo, { steps }: Chain, start: string): Promise<boolean> {
  const rounds = steps.map(({ round }) => round);
  const sources = rounds.flatMap(({ guidance_from: from }) => (from && from !== start ? from : []));
  const inHistory = await commitsContainedIn(repo, start, sources);
  const doubtful = rounds.filter(({ guidance_from: from = "" }) => sources.includes(from) && !inHistory.has(from));
  if (doubtful.length === 0) return true;
  const files = treeFiles(repo, await listTree(repo, start));
  for (const { change, config } of doubtful) {
    const paths = pathsOfFingerprints(change?.files ?? []);
    if (digestGuidance(await findGuidance(files, paths, config)) !== change?.guidance) return false;
  }
  return true;
}
