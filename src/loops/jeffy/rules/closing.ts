import { BACKLOG, PLAN } from "../state/paths.ts";
import { blockingTasks, type RunProgress, rowsToSweep, seriousTasks } from "./progress.ts";

/** Why the run cannot close now. Empty if it can. */
export function findObstacles(progress: RunProgress): string[] {
  const { mode, unswept, stale, evaluator } = progress;
  const open = blockingTasks(progress).map(({ id }) => id);
  const serious = mode === "High-hunt" ? "High" : "High or Medium";
  return [
    open.length > 0 && `tasks are open: ${open.join(", ")}`,
    unswept.length > 0 && `rows are not swept: ${unswept.join(", ")}`,
    stale.length > 0 && `rows changed after their sweep: ${stale.join(", ")}`,
    !hasCleanAudit(progress) && `this run has no full audit of this product that found no ${serious}`,
    progress.isVerifyRed && "the verify command fails",
    progress.rejectedCheckpoints > 0 && "git refused the last checkpoint",
    mode === "Improvement" && evaluator === "due" && "the evaluator has not passed this product",
  ].filter((obstacle) => obstacle !== false);
}

/** What no further iteration can mend. With any of it, a run that has done all it can has still not converged. */
export function findLeftToUser(progress: RunProgress): string[] {
  const blocked = seriousTasks(progress).flatMap(({ id, isBlocked }) => (isBlocked ? id : []));
  return [
    blocked.length > 0 &&
      `${blocked.join(", ")} in ${BACKLOG} could not be settled without you (change [b] to [ ] for another try, or remove the line)`,
    progress.isAllUnreachable &&
      `every row in ${PLAN} is unreachable, so nothing was swept (change [~] to [ ] once a row can be run here)`,
  ].filter((matter) => matter !== false);
}

/** An audit of this run found nothing serious, and since then only work on filed tasks has changed the product. */
export function hasCleanAudit({ iterations, product, mode }: RunProgress): boolean {
  const at = iterations.findLastIndex(({ kind }) => kind === "audit");
  if (!iterations[at]?.clean_audit) return false;
  const since = iterations.slice(at);
  const mayChange = (kind: string) => kind === "task" && mode === "Improvement";
  return since.every(
    (line, index) =>
      (mayChange(line.kind) || line.product === line.product_before) &&
      line.product === (since[index + 1]?.product_before ?? product),
  );
}

/** A `Converged:` line plays no part: anyone can write one. */
export function canRatchet(progress: RunProgress): boolean {
  const { mode, hasFocus, iterations, lastConvergence, product, evaluator } = progress;
  return (
    mode === "Improvement" &&
    !hasFocus &&
    iterations.length === 0 &&
    lastConvergence?.product === product &&
    evaluator !== "due" &&
    blockingTasks(progress).length + rowsToSweep(progress).length === 0 &&
    !progress.isVerifyRed &&
    progress.rejectedCheckpoints === 0
  );
}

/** Twice, or three times if it began before half the budget. Never twice on a product that it failed. */
export function mayEvaluate({ iterations, budget, product }: RunProgress): boolean {
  const evaluations = iterations.filter(({ kind }) => kind === "evaluation");
  if (evaluations.some((line) => line.evaluation === "failed" && line.product === product)) return false;
  return evaluations.length < ((evaluations[0]?.iteration ?? 0) < budget / 2 ? 3 : 2);
}
