import path from "node:path";
import type { ReviewerRecord, Round } from "../../formats/schemas/round.ts";
import { completedReviews, uncoveredStandpoints } from "../../gate/attendance.ts";
import { countAddedLines } from "../../gate/growth.ts";
import { criteriaDigest, recordOf } from "../../packet/documents.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { sha256 } from "../../support/hash.ts";
import { VERSION } from "../../support/version.ts";
import { recheckTargetsOf } from "./earlier-findings.ts";
import type { RoundPlan } from "./plan-round.ts";
import type { RunRequest } from "./request.ts";

export function describeRound(
  plan: RoundPlan,
  request: RunRequest,
  reviewers: readonly ReviewerRecord[],
  times: Pick<Round, "started_at" | "finished_at">,
): Round {
  const { brief, diff, repo, packetDigest, links } = plan.review;
  const { rules = [], subjects = [], questions = [], decisions = [], standpoints = [], verdictsOn = [] } = brief;
  const isRerun = !plan.roster.counted && !plan.exempt && !request.dryRun;
  const rechecksOn = unlessEmpty(recheckTargetsOf(plan.history, brief));
  return {
    schema: "review-round/v1",
    spar_version: VERSION,
    stage: brief.stage,
    label: request.label,
    series: path.dirname(plan.folder),
    sequence: plan.sequence,
    repo: repo.root,
    base: brief.base.id,
    head: brief.head.id,
    base_tree: brief.base.tree,
    head_tree: brief.head.tree,
    base_branch: plan.baseBranch,
    diff_sha256: sha256(diff.text),
    added_lines: countAddedLines(diff.changes, plan.config.check_paths),
    ...plan.coverage,
    criteria: brief.criteria.map(recordOf),
    criteria_digest: criteriaDigest(brief.criteria),
    rules: rules.map(recordOf),
    subjects: subjects.map(recordOf),
    questions: [...questions],
    decisions: [...decisions],
    standpoints: [...standpoints],
    standpoints_uncovered: uncoveredStandpoints(standpoints, [
      ...reviewers,
      ...completedReviews(plan.samePacketRounds),
    ]),
    verdicts_on: unlessEmpty(verdictsOn),
    rechecks_on: rechecksOn,
    rechecked_commits: unlessEmpty(plan.history.commits ?? []),
    purpose: plan.purpose,
    guidance_from: brief.guidanceFrom,
    guidance_left_out: unlessEmpty(plan.review.guidanceLeftOut),
    policy_from: plan.policyFrom,
    extra_check_paths: unlessEmpty(plan.extraCheckPaths),
    prior: plan.history.prior,
    lost_fixes: unlessEmpty(plan.history.lostFixes),
    packet_sha256: packetDigest,
    config: plan.config,
    links,
    requested_reviewers: reviewers.map(({ name }) => name),
    required_reviewers: reviewers.filter(({ required }) => required).map(({ name }) => name),
    dry_run: request.dryRun ?? false,
    scratch: request.snapshot ? true : undefined,
    counted: plan.roster.counted && !plan.exempt && !request.dryRun && !request.snapshot,
    exempt: request.dryRun ? undefined : plan.exempt,
    restarts_cap: plan.restartsCap || undefined,
    rerun_of: isRerun ? plan.samePacketRounds.map(({ name }) => name) : [],
    ...times,
    reviewers: Object.fromEntries(reviewers.map((record) => [record.name, record])),
  };
}
