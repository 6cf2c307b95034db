import { isDeepStrictEqual } from "node:util";
import type { MetricsLine } from "../../../formats/schemas/jeffy.ts";
import type { Usage } from "../../../formats/schemas/round.ts";
import { totalUsage } from "../../../reviewers/reviewer-record.ts";
import { secondsBetween, timestamp } from "../../../support/time.ts";
import { formatSeconds, truncate } from "../../../support/wording.ts";
import { checkpoint, today } from "../checkpoint.ts";
import { blockingTasks } from "../rules/progress.ts";
import { countIterations, type JeffyRun } from "../run.ts";
import { readTasks } from "../state/backlog.ts";
import { editStateText, readWorkTexts, type WorkTexts } from "../state/files.ts";
import { updateLoopState } from "../state/loop-state.ts";
import { appendMetrics } from "../state/metrics.ts";
import { BACKLOG, PLAN } from "../state/paths.ts";
import { readPlan, setVerifyDuration } from "../state/plan.ts";
import { describeVerification } from "../verify.ts";
import type { StepResult } from "./result.ts";

export interface MeasuredStep extends StepResult {
  startedAt: string;
  /** Digests. A step that cannot change the product leaves out `productBefore`. */
  product: string;
  productBefore?: string;
  usage?: readonly (Usage | undefined)[];
}

/** Writes a result to the journal, the metrics, the plan and the backlog, in that order, and commits it. */
export async function recordStep(run: JeffyRun, { texts, entry, facts, ...measures }: MeasuredStep): Promise<void> {
  const { project, state, memory } = run;
  // A close takes no iteration of its own, unless it is the whole run.
  const iteration = facts.kind === "close" ? Math.max(1, countIterations(run)) : countIterations(run) + 1;
  const usage = totalUsage(measures.usage ?? []);
  const line: MetricsLine = {
    schema: "jeffy-metrics/v1",
    run_id: memory.run_id,
    at: timestamp(),
    mode: memory.mode,
    iteration,
    budget: state.budget,
    base_head: memory.base_head,
    launch_heads: memory.launched?.heads,
    item: entry.item,
    status: entry.status,
    seconds: Math.max(0, secondsBetween(measures.startedAt, timestamp())),
    product_before: measures.productBefore ?? measures.product,
    product: measures.product,
    books_changed: !isDeepStrictEqual(workIn(readWorkTexts(project.root)), workIn(texts)),
    verify: memory.verification?.outcome,
    tokens: usage && usage.input_tokens + usage.output_tokens,
    cost_usd: usage?.cost_usd,
    spent: memory.spent,
    ...facts,
  };
  const open = blockingTasks({ tasks: readTasks(texts.backlog), mode: memory.mode }).map(({ id }) => id);
  const verification = entry.verification ?? describeVerification(memory.verification);
  await checkpoint(run, iteration, { ...entry, verification, next: entry.next ?? open.join(", ") }, () => {
    appendMetrics(project.root, line);
    editStateText(project.root, BACKLOG, () => texts.backlog);
    editStateText(project.root, PLAN, () => withDuration(texts.plan, run));
    updateLoopState(project.root, { iteration });
  });
  run.host.notify(`  ${entry.item} ${entry.status} in ${formatSeconds(line.seconds)}: ${truncate(entry.task, 200)}`);
}

function workIn({ plan, backlog }: WorkTexts) {
  return [readPlan(plan).rows, readTasks(backlog)];
}

/** Notes in the plan how long the verify command took, if it passed and the time differs much from the one noted. */
function withDuration(plan: string, { memory: { verification } }: JeffyRun): string {
  if (verification?.outcome !== "passed") return plan;
  const { verifySeconds } = readPlan(plan);
  const isClose =
    verifySeconds !== undefined && Math.abs(verifySeconds - verification.seconds) <= 5 + verifySeconds / 4;
  return isClose ? plan : setVerifyDuration(plan, verification.seconds, today());
}
