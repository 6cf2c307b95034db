import { PROJECT_CONFIG } from "../../config/project-config.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { isAncestor } from "../../git/commits.ts";
import { isNamedFile } from "../../packet/documents.ts";
import { describeLeftOutGuidance } from "../../packet/guidance.ts";
import { BUILT_IN_CRITERIA } from "../../packet/requirements.ts";
import { unique } from "../../support/collections.ts";
import { isInside } from "../../support/files.ts";
import { countOf, shortId } from "../../support/wording.ts";
import { describeParts } from "./parts.ts";
import type { RoundPlan } from "./plan-round.ts";
import type { CarriedRun } from "./plan-run.ts";
import type { RunRequest } from "./request.ts";

/** What a run is about to review, and anything about it that the user may not expect. */
export async function noticesFor(
  plan: RoundPlan | CarriedRun,
  request: RunRequest,
  isTreeDirty: boolean,
): Promise<string[]> {
  const isCode = !("review" in plan) || isCodeStage(plan.review.brief.stage);
  return [
    ...("review" in plan
      ? await describePlan(plan, request)
      : [`The change is the same as at ${shortId(plan.carriedFrom)}, so its review is carried.`]),
    ...(isCode && isTreeDirty
      ? ["Uncommitted changes are left out. Commit them, or review them with --worktree."]
      : []),
  ];
}

async function describePlan(plan: RoundPlan, request: RunRequest): Promise<string[]> {
  const { roster, config, policyFrom, coverage, exempt } = plan;
  const { repo, brief, diff, guidanceLeftOut } = plan.review;
  const { stage, base, head, criteria } = brief;
  const isSideways = request.base !== undefined && !(await isAncestor(repo, base.id, head.id));
  const isStarting = roster.toStart.length > 0;
  const documents = [...criteria, ...(brief.rules ?? [])].filter(
    (document) => isNamedFile(document) && isInside(repo.root, document.source),
  );
  // With a pinned policy, the project's own file and documents are not read from the branch.
  const pinned = policyFrom ? [PROJECT_CONFIG, ...config.rules, ...(config.criteria ?? [])] : [];
  const edited = unique([PROJECT_CONFIG, ...documents.map(({ name }) => name)]).filter(
    (name) => !pinned.includes(name) && diff.changes.some(({ path, oldPath }) => path === name || oldPath === name),
  );
  const whyBuiltIn =
    criteria.length > 1
      ? "The criteria hold no id such as AC-1 or FR-001, so the built-in criteria are added."
      : "Using the built-in criteria. Name your own with --criteria.";
  return [
    isStarting && `Reviewing ${shortId(base.id)}..${shortId(head.id)} (${stage}${roster.counted ? "" : ", rerun"}).`,
    ...describeParts(plan, request.dryRun === true),
    isStarting &&
      coverage.carried_from !== undefined &&
      `The review of ${countOf(coverage.carried_from.files.length, "file")} is carried from ${shortId(coverage.carried_from.head)}, so the diff holds only the other ${diff.changes.length}.`,
    exempt === "after-complete" && "The gate was complete, so this round is not counted.",
    exempt === "skip-paths" &&
      "The base's skip_paths holds the whole change, so no reviewer is started. --stage candidate reviews it anyway.",
    isStarting &&
      !config.source.path &&
      !config.override &&
      'You have no configuration, so all default reviewers are required. "spar init" keeps those that are installed.',
    isStarting && criteria.includes(BUILT_IN_CRITERIA) && whyBuiltIn,
    isStarting &&
      diff.omitted.length > 0 &&
      `The diff leaves out the content of ${countOf(diff.omitted.length, "changed file")}; the summary lists them.`,
    isStarting &&
      edited.length > 0 &&
      `The change edits ${edited.join(", ")}, and so the terms of its own review.${policyFrom ? "" : " --policy-from BRANCH uses that branch's."}`,
    isStarting && guidanceLeftOut.length > 0 && describeLeftOutGuidance(guidanceLeftOut),

    isSideways &&
      "--base is no ancestor of the head, so the diff also undoes its own commits. You may want their merge base.",
  ].filter((notice) => notice !== false);
}
