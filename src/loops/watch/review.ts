import { loadProject } from "../../config/load-project.ts";
import type { ProjectConfig } from "../../config/project-config.ts";
import { reviewCommits, type ScratchReview } from "../../engine/review-commits.ts";
import type { CriterionVerdict } from "../../formats/schemas/result.ts";
import { listChanges } from "../../git/diff.ts";
import { withSignal } from "../../git/repository.ts";
import { Refusal } from "../../support/errors.ts";
import { listNames, requireReviewers } from "../shared/reviewers.ts";
import { describeUnpriced } from "../shared/spending.ts";
import { buildBrief, type ReviewRequest } from "./brief.ts";
import { fitChange } from "./fit.ts";
import type { ChangeSize } from "./guidance.ts";
import { type KeyedRemark, makeRemarks } from "./remarks.ts";
import { parseResetTime } from "./reset-time.ts";
import type { Session } from "./session.ts";

export interface ChangeReview {
  /** At least one reviewer completed. Otherwise the review has not happened. */
  isCompleted: boolean;
  remarks: KeyedRemark[];
  /** Those of all reviewers that completed. */
  verdicts: CriterionVerdict[];
  changes: ChangeSize[];
  /** A sentence for each reviewer that did not complete, and one for the files that were too large. */
  problems: string[];
  /** When the first of the exhausted quotas comes back. */
  resetsAt?: number;
}

type Setup = Pick<ScratchReview, "config" | "onEvent"> & { project: ProjectConfig };

/** Hands a subject to the engine or, if that refuses it, as much as fits a packet. `session.repo` holds its commits. */
export async function review(session: Session, request: ReviewRequest): Promise<ChangeReview> {
  const { repo, settings, host } = session;
  const project = await loadProject(repo);
  const { config: all, first, missing } = requireReviewers(project, host, settings.reviewers);
  if (settings.reviewers && missing.length > 0)
    host.notify(`Reviewing without ${listNames(missing)}, which jarvis cannot start.`);
  // One reviewer is enough for jarvis, unless the user names more.
  const reviewers = settings.reviewers ? all.reviewers : [first];
  const unpriced = describeUnpriced(reviewers, settings.limits);
  if (unpriced) host.notify(unpriced);
  // It reviews unasked, so a large pull costs a call for each part only if the user has allowed that.
  const config = {
    ...all,
    reviewers: reviewers.map((reviewer) => ({ ...reviewer, max_parts: reviewer.max_parts ?? 1 })),
  };
  return session.showReview(request.change.title, async (onEvent) => {
    const setup = { project, config, onEvent };
    try {
      return await reviewChange(session, request, setup);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const fitted = await fitChange(repo, request.change, config);
      if (!fitted) throw error;
      const result = await reviewChange(session, { ...request, change: fitted.change }, setup);
      // After a reviewer's failure everything stays due, so nothing is passed over yet.
      return result.isCompleted ? { ...result, problems: [...result.problems, ...fitted.problems] } : result;
    }
  });
}

async function reviewChange(
  session: Session,
  request: ReviewRequest,
  { project, config, onEvent }: Setup,
): Promise<ChangeReview> {
  const { repo, host } = session;
  const { change } = request;
  const changes = (await listChanges(repo, { base: change.base.tree, head: change.head.tree })).map(
    ({ path, addedLines, deletedLines }) => ({ path, lines: addedLines + deletedLines }),
  );
  const brief = await buildBrief(session, request, changes, project);
  const { reviewers, findings } = await reviewCommits({ repo, brief, config, onEvent }, host);
  const unfinished = reviewers.filter(({ status }) => status !== "completed");
  const resets = unfinished.flatMap((record) => parseResetTime(record.resets ?? "", session.now()) ?? []);
  return {
    isCompleted: unfinished.length < reviewers.length,
    // What a reviewer has finished is said, even after Ctrl-C.
    remarks: await makeRemarks(withSignal(repo, undefined), change, findings, config.block_on),
    verdicts: reviewers.flatMap((record) => record.criteria_verdicts ?? []),
    changes,
    problems: unfinished.map(({ name, status, reason }) => `${name} did not complete (${status}): ${reason}`),
    resetsAt: resets.length > 0 ? Math.min(...resets) : undefined,
  };
}
