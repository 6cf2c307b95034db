import { loadProject } from "../../config/load-project.ts";
import type { MetricsLine } from "../../formats/schemas/jeffy.ts";
import { secondsBetween, timestamp } from "../../support/time.ts";
import { readTasks } from "./books/backlog.ts";
import { readBook } from "./books/files.ts";
import { hasAudit } from "./books/journal.ts";
import { readMetrics } from "./books/metrics.ts";
import { ARCHIVE, BACKLOG, JOURNAL, PLAN } from "./books/paths.ts";
import { readPlan } from "./books/plan.ts";
import { findStaleRows } from "./inventory.ts";
import { findPanel } from "./panel.ts";
import type { Product } from "./product.ts";
import type { Standing } from "./rules/standing.ts";
import { iterationsOf, type Run } from "./run.ts";
import { findUnevaluated } from "./unevaluated.ts";
import { isRed } from "./verify.ts";

/** Gathers what the rules need. It runs nothing of the project's and changes no state file. */
export async function survey(run: Run, product: Product): Promise<Standing> {
  const { project, state, memory } = run;
  const metrics = readMetrics(project.root);
  const rows = memory.mode === "Improvement" ? readPlan(readBook(project.root, PLAN)).rows : [];
  return {
    mode: memory.mode,
    hasFocus: state.focus !== "",
    budget: state.budget,
    elapsedSeconds: secondsBetween(state.startedAt, timestamp()) || 0,
    maxSeconds: state.maxSeconds,
    maxIterationSeconds: state.maxIterationSeconds,
    isFresh: ![JOURNAL, ARCHIVE].some((name) => hasAudit(readBook(project.root, name))),
    tasks: readTasks(readBook(project.root, BACKLOG)),
    unswept: rows.filter((row) => row.state === "unswept").map(({ name }) => name),
    stale: (await findStaleRows(project, rows, product)).map(({ name }) => name),
    product: product.digest,
    isVerifyRed: memory.verification?.product === product.digest && isRed(memory.verification),
    rejectedCheckpoints: memory.rejected_checkpoints,
    evaluator: await surveyEvaluator(run, metrics, product),
    iterations: iterationsOf(metrics, memory.run_id),
    lastConvergence: metrics.findLast(({ kind, status }) => kind === "close" && status === "converged"),
  };
}

async function surveyEvaluator(
  { project, memory, host }: Run,
  metrics: readonly MetricsLine[],
  { digest }: Product,
): Promise<Standing["evaluator"]> {
  if (memory.mode === "High-hunt" || (!project.repo && metrics.length === 0)) return "satisfied";
  const { acceptedProduct, baseProduct, closed } = await findUnevaluated(project, metrics, memory);
  if (acceptedProduct === digest) return "satisfied";
  // The changes lie before the oldest commit that is left, so no reviewer can be shown them.
  if (baseProduct === digest && closed.length === 0) return "absent";
  return project.repo && findPanel(await loadProject(undefined), host) ? "due" : "absent";
}
