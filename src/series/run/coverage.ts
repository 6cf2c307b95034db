import type { PreparedReview } from "../../engine/prepare-review.ts";
import { prepareReview } from "../../engine/prepare-review.ts";
import type { Policy } from "../../formats/schemas/config.ts";
import type { CarriedFrom, Omission, Round } from "../../formats/schemas/round.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import type { Chain } from "../../gate/chain.ts";
import { commitsContainedIn, findCommit } from "../../git/commits.ts";
import { listRawChanges } from "../../git/diff.ts";
import type { Repo } from "../../git/repository.ts";
import { listFixCommits } from "../../ledger/series.ts";
import type { Brief } from "../../packet/brief.ts";
import { withoutHunksOf } from "../carry/compare-change.ts";
import { findNotReviewed, notReviewedAfter, stepsBefore } from "../not-reviewed.ts";
import { asOmissions } from "../skip-paths.ts";
import type { History } from "./earlier-findings.ts";
import type { RunSetting } from "./gather-terms.ts";
import type { Target } from "./target.ts";
/** What a round records of the branch's whole change. */
export type Coverage = Pick<Round, "omitted" | "not_reviewed" | "change" | "carried_from">;

/** Prepares a target's review, and works out what its chain covers once that is held. `start` is where the branch starts. */
export async function prepareCovering(
  { resolved: { repo }, series, request }: RunSetting,
  target: Target & { start: string },
  brief: Brief,
  policy: Policy,
): Promise<{ review: PreparedReview; coverage: Coverage }> {
  const { stage, chain, carriedFrom, skipped, start } = target;
  const range = { stage, base: target.base.id, head: target.head.id };
  if (skipped || request.snapshot || !isCodeStage(stage)) {
    const review = await prepareReview(repo, brief, policy);
    return { review, coverage: { omitted: skipped ? asOmissions(skipped) : review.diff.omitted } };
  }
  const steps = carriedFrom ? [] : stepsBefore(chain, range);
  const leftOutBefore = await findNotReviewed(repo, steps);
  const review = await prepareReview(repo, { ...brief, branchStart: start }, policy, leftOutBefore);
  const { diff, whole } = review;
  const [fixes, unseen] = await Promise.all([
    commitsContainedIn(repo, range.head, listFixCommits(series.rounds)),
    carriedFrom && chain
      ? findCarriedOmissions(repo, chain, carriedFrom).then((carried) => [...diff.omitted, ...carried])
      : notReviewedAfter(repo, { steps, leftOutBefore }, diff, range.head),
  ]);
  const coverage = {
    omitted: diff.omitted,
    not_reviewed: stage === "fixes" ? unseen : undefined,
    change: whole && { ...whole, files: withoutHunksOf(unseen, whole.files), fixes: [...fixes] },
    carried_from: carriedFrom,
  };
  return { review, coverage };
}

/** The files of a fix that is lost may be just as they were reviewed, and have to be looked at again for that very reason. */
export async function withoutLostFixes(
  repo: Repo,
  carriedFrom: CarriedFrom,
  { findings, lostFixes }: History,
): Promise<CarriedFrom> {
  const lost = findings.filter(({ disposition }) => lostFixes.includes(disposition?.commit ?? ""));
  const paths = new Set(lost.map(({ finding }) => finding.path));
  for (const fix of lostFixes) {
    const parent = await findCommit(repo, `${fix}^`);
    for (const { path } of parent ? await listRawChanges(repo, { base: parent.id, head: fix }) : []) paths.add(path);
  }
  return { ...carriedFrom, files: carriedFrom.files.filter((path) => !paths.has(path)) };
}

/** A file that was left out stays unseen when its review is carried. */
async function findCarriedOmissions(repo: Repo, chain: Chain, { files }: CarriedFrom): Promise<Omission[]> {
  const carried = new Set(files);
  return (await findNotReviewed(repo, chain.steps)).filter(({ path }) => carried.has(path));
}
