import type { JeffyMemory, MetricsLine } from "../../formats/schemas/jeffy.ts";
import { type Commit, findCommits } from "../../git/commits.ts";
import { uniqueBy } from "../../support/collections.ts";
import { productInTree } from "./product.ts";
import type { Project } from "./project.ts";
import { isOwnTask } from "./rules/own-tasks.ts";
import { type BacklogTask, parseTask } from "./state/backlog.ts";
import { withUsersCommits } from "./users-commits.ts";

/** Where the work that no evaluator has passed begins, and the tasks that were closed in it. */
export interface Unevaluated {
  /** Undefined outside git. It includes what the user has committed between the runs. */
  base?: Commit;
  /** The id of the commit that `base` was made from. */
  since?: string;
  baseProduct?: string;
  closed: BacklogTask[];
  /** The digest of the product that needs no evaluation, if there is one. It outlasts the commit that held it. */
  acceptedProduct?: string;
}

/** Since the last pass, else since the project's first run. A commit that a rebase or a shallow clone lost is passed over. */
export async function findUnevaluated(
  project: Project,
  metrics: readonly MetricsLine[],
  memory: JeffyMemory,
): Promise<Unevaluated> {
  const { repo } = project;
  const { run_id: runId, base_head: runBase } = memory;
  const passes = metrics.flatMap((line, at) => (line.evaluation === "passed" ? [{ id: line.evaluated_head, at }] : []));
  const starts = metrics.map(({ base_head }, at) => ({ id: base_head, at }));
  const candidates = [...passes.reverse(), ...starts, { id: runBase, at: metrics.length }];
  const ids = candidates.flatMap(({ id }) => id ?? []);
  const commits = repo && (await findCommits(repo, ids));
  const { id = "", at = 0 } = candidates.find((each) => commits?.has(each.id ?? "")) ?? {};
  const since = commits?.get(id);
  const base = repo && since && (await withUsersCommits(repo, since, metrics.slice(at), memory));
  const baseProduct = repo && base && (await productInTree(project, repo, base.tree)).digest;
  const acceptedAt = metrics.findLastIndex(isAcceptance);
  const recorded = metrics[acceptedAt]?.product ?? (repo ? undefined : metrics[0]?.product_before);
  const hasClosedSince = closedIn(metrics.slice(acceptedAt + 1), runId).length > 0;
  return {
    base,
    since: since?.id,
    baseProduct,
    closed: closedIn(metrics.slice(at), runId),
    acceptedProduct: hasClosedSince ? undefined : base && id === ids[0] ? baseProduct : recorded,
  };
}

function isAcceptance({ evaluation, kind, mode, unevaluated }: MetricsLine): boolean {
  return evaluation === "passed" || (kind === "close" && mode === "Improvement" && !unevaluated);
}

/** The closed tasks to judge. One that an earlier run's evaluator sent back is left to the backlog and the user. */
function closedIn(metrics: readonly MetricsLine[], runId: string): BacklogTask[] {
  const sentBack = metrics.flatMap(({ run_id, unmet = [] }) => (run_id === runId ? [] : unmet));
  const tasks = metrics.flatMap(({ closed = "" }) => parseTask(closed) ?? []);
  return uniqueBy(tasks, ({ line }) => line).filter((task) => !isOwnTask(task) && !sentBack.includes(task.line));
}
