import { loadProject } from "../../config/load-project.ts";
import type { MetricsLine } from "../../formats/schemas/jeffy.ts";
import { didNotRun } from "../../support/run-check.ts";
import { secondsBetween, timestamp } from "../../support/time.ts";
import { isRed } from "../shared/verify.ts";
import { completeInventory } from "./coverage.ts";
import { findEvaluators } from "./evaluators.ts";
import { findStaleRows } from "./inventory.ts";
import type { Product } from "./product.ts";
import type { RunProgress } from "./rules/progress.ts";
import { iterationsOf, type JeffyRun } from "./run.ts";
import { readTasks } from "./state/backlog.ts";
import { readHistory, readWorkTexts } from "./state/files.ts";
import { hasAudit } from "./state/journal.ts";
import { readMetrics } from "./state/metrics.ts";
import { readPlan } from "./state/plan.ts";
import { findUnevaluated } from "./unevaluated.ts";

/** Gathers what the rules need. It runs nothing of the project's and changes no state file. */
export async function survey(run: JeffyRun, product: Product): Promise<RunProgress> {
  const { project, state, memory } = run;
  const metrics = readMetrics(project.root);
  const { plan, backlog } = readWorkTexts(project.root);
  const rows = memory.mode === "Improvement" ? readPlan(completeInventory(project, plan, product)).rows : [];
  const verification = memory.verification?.product === product.digest ? memory.verification : undefined;
  const iterations = iterationsOf(metrics, memory.run_id);
  // Later the command is an audit's own, or the work has broken it, and a task can mend that. A hang is merely red.
  const isTrial = iterations.length === (memory.launched?.iterations ?? 0) && verification?.outcome !== "timed-out";
  return {
    mode: memory.mode,
    hasFocus: state.focus !== "",
    budget: state.budget,
    elapsedSeconds: secondsBetween(state.startedAt, timestamp()) || 0,
    maxSeconds: state.maxSeconds,
    maxIterationSeconds: state.maxIterationSeconds,
    isFresh: !hasAudit(readHistory(project.root)),
    tasks: readTasks(backlog),
    unswept: rows.filter((row) => row.state === "unswept").map(({ name }) => name),
    stale: (await findStaleRows(project, rows, product)).map(({ name }) => name),
    isAllUnreachable: rows.length > 0 && rows.every((row) => row.state === "unreachable"),
    product: product.digest,
    isVerifyRed: isRed(verification),
    verifyStartError: isTrial && verification && didNotRun(verification) ? verification.output : undefined,
    rejectedCheckpoints: memory.rejected_checkpoints,
    evaluator: await surveyEvaluator(run, metrics, product),
    iterations,
    lastConvergence: metrics.findLast(({ kind, mode }) => kind === "close" && mode === "Improvement"),
  };
}

async function surveyEvaluator(
  { project, memory, host }: JeffyRun,
  metrics: readonly MetricsLine[],
  { digest }: Product,
): Promise<RunProgress["evaluator"]> {
  if (memory.mode === "High-hunt" || (!project.repo && metrics.length === 0)) return "satisfied";
  const { acceptedProduct, baseProduct, closed } = await findUnevaluated(project, metrics, memory);
  if (acceptedProduct === digest) return "satisfied";
  // The changes lie before the oldest commit that is left, so no reviewer can be shown them.
  if (baseProduct === digest && closed.length === 0) return "absent";
  return project.repo && findEvaluators(await loadProject(undefined), host) ? "due" : "absent";
}
