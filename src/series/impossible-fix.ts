import path from "node:path";
import { findChain } from "../gate/chain.ts";
import type { Commit } from "../git/commits.ts";
import { findCommit, findCommits, isAncestor } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import type { FindingState } from "../ledger/finding-states.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { isFixLost } from "../proof/lost-fix.ts";
import { Refusal } from "../support/errors.ts";
import { shortId } from "../support/wording.ts";
import { isFixedByEditedPlan } from "./edited-plan.ts";

/** Refuses a commit that cannot be what fixed the finding. */
export async function refuseImpossibleFix(
  repo: Repo,
  fix: Commit,
  { recorded, finding }: { recorded: RecordedRound; finding: FindingState },
): Promise<void> {
  if (await isFixedByEditedPlan(repo, fix.id, recorded)) return;
  const { name, round, folder } = recorded;
  const refuse = (why: string, hint = "Commit the fix, and pass that commit.") =>
    new Refusal(`${shortId(fix.id)} cannot be the fix of ${finding.id}: ${why}.`, { hint });
  const commits = await findCommits(repo, [round.head, `${fix.id}^`]);
  if (commits.has(round.head) && (await isAncestor(repo, fix.id, round.head)))
    throw refuse(`${name} found the problem in code that already contained it`);
  if (fix.tree === commits.get(`${fix.id}^`)?.tree)
    throw refuse("it is an empty commit", "Pass the commit that changes the files.");
  if (fix.tree === round.head_tree) throw refuse(`its files are just those that ${name} reviewed`);
  // A fix that is lost later is noticed by the next round. This one's round has been held already.
  const latest = findChain(readSeries(path.dirname(folder)).rounds)?.tip;
  const isBefore =
    latest &&
    commits.has(round.head) &&
    (await findCommit(repo, latest.round.head)) &&
    (await isAncestor(repo, fix.id, latest.round.head));
  if (isBefore && (await isFixLost(repo, { reviewed: round.head, fix: fix.id, head: latest.round.head }, [finding])))
    throw refuse(
      `what it changed is gone from the code that ${latest.name} reviewed`,
      "Pass the commit that holds the fix now, such as HEAD.",
    );
}
