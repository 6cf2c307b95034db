import path from "node:path";
import type { FullPolicy } from "../../config/policy-keys.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { listChains } from "../../gate/chain.ts";
import { findCommit, isAncestor } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isFixLost } from "../../proof/lost-fix.ts";
import { Refusal } from "../../support/errors.ts";
import { shortId } from "../../support/wording.ts";
import { findFit } from "../find-fit.ts";
import { findUsualFork } from "../remembered-base.ts";
/**
 * The reviewed head whose change holds a fix, if there is one yet. It refuses a commit that a rebase has made of the very
 * change in which the finding was made: no new round would ever look at that.
 */
export async function findReviewedHeadWith(
  repo: Repo,
  fix: string,
  { recorded: { round, folder, name }, finding }: { recorded: RecordedRound; finding: FindingState },
  policy: FullPolicy,
): Promise<string | undefined> {
  const { rounds } = readSeries(path.dirname(folder));
  const chains = listChains(rounds);
  const head = await findCommit(repo, "HEAD");
  if (!head || chains.length === 0) return undefined;
  const fit = await findFit(
    repo,
    { kind: "series", rounds },
    { head: head.id, fork: await findUsualFork(repo, rounds, head.id), policy },
  );
  const reviewed = fit.chain?.tip.round;
  if (!reviewed) return undefined;
  const holdsFix = async (commit: string) => (await findCommit(repo, commit)) && isAncestor(repo, fix, commit);
  if (await holdsFix(reviewed.head)) return reviewed.head;
  if (fit.kind !== "carried" || !(await holdsFix(head.id))) return undefined;
  if (isCodeStage(round.stage) && round.head_tree === reviewed.head_tree) {
    throw new Refusal(
      `${shortId(fix)} cannot be the fix: the branch's change is still the one that ${name} reviewed.`,
      {
        hint: 'Commit the fix. If the base has brought it, have that reviewed first with "spar run --stage candidate".',
      },
    );
  }
  return (await isFixLost(repo, { reviewed: round.head, fix, head: head.id }, [finding])) ? undefined : reviewed.head;
}
