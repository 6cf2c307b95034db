import { findCommit } from "../../git/commits.ts";
import { listChanges } from "../../git/diff.ts";
import { sum } from "../../support/collections.ts";
import { oneLine } from "../../support/safe-text.ts";
import { secondsBetween, timestamp } from "../../support/time.ts";
import { countOf, formatSeconds, truncate } from "../../support/wording.ts";
import { describeSetAside } from "../shared/set-aside.ts";
import { describeSpendingInFull } from "../shared/spending.ts";
import { describePaths } from "../shared/wording.ts";
import { numberProposals } from "./accept.ts";
import { spentBy } from "./budget.ts";
import { findSources } from "./coverage.ts";
import { describeEnding, type JeffyEnding } from "./endings.ts";
import { findStaleRows } from "./inventory.ts";
import { launchCommandOf } from "./launch/command-line.ts";
import { isStatePath, type Product, readProduct } from "./product.ts";
import { iterationsOf, type JeffyRun } from "./run.ts";
import { type BacklogTask, parseTask, readTasks } from "./state/backlog.ts";
import { readWorkTexts } from "./state/files.ts";
import { readMetrics } from "./state/metrics.ts";
import { readPlan } from "./state/plan.ts";
import type { TreeMoved } from "./stay-put.ts";
import { describeVerification, isVerified } from "./verify.ts";

export interface JeffyReport {
  ending: JeffyEnding;
  lines: string[];
}

export async function reportOn(run: JeffyRun, ending: JeffyEnding): Promise<JeffyReport> {
  const elapsed = formatSeconds(secondsBetween(run.state.startedAt, timestamp()) || 0);
  const lines = [describeEnding(ending), ...(await describeProgress(run)), `Time: ${elapsed}`];
  if (run.memory.paused) lines.push(await describeGoingOn(run));
  return { ending, lines };
}

export async function describeGoingOn({ project }: JeffyRun): Promise<string> {
  return `Run "${await launchCommandOf(project)}" to go on with this run, with no new audit. "jeffy cancel" drops it.`;
}

/** It leaves out the progress, because the state files that are in the tree now may not be the run's. */
export function reportOnMove(run: JeffyRun, { message, hint = "" }: TreeMoved): JeffyReport {
  const ending: JeffyEnding = { reason: "moved" };
  return { ending, lines: [describeEnding(ending), message, hint, ...listSetAside(run), describeCost(run)] };
}

/** What a run has done so far. */
export async function describeProgress(run: JeffyRun): Promise<string[]> {
  const { project, state, memory } = run;
  const iterations = iterationsOf(readMetrics(project.root), memory.run_id);
  const { plan, backlog } = readWorkTexts(run.project.root);
  const tasks = readTasks(backlog);
  const product = await readProduct(project);
  const { rows } = readPlan(plan);
  const count = (wanted: string) => rows.filter((row) => row.state === wanted).length;
  const stale = (await findStaleRows(project, rows, product)).length;
  const unlisted = memory.mode === "Improvement" ? findSources(project, rows, product).unlisted : [];

  return [
    `Iterations: ${iterations.length} of ${state.budget}`,
    ...list("Closed", iterations.flatMap(({ closed = "" }) => parseTask(closed) ?? []).map(describeTask)),
    ...list("Open", tasks.filter(({ isBlocked }) => !isBlocked).map(describeTask)),
    ...list("Blocked", tasks.filter(({ isBlocked }) => isBlocked).map(describeTask)),
    `Rows swept: ${count("swept") - stale} of ${rows.length}, ${stale} stale, ${count("unreachable")} unreachable`,
    ...(unlisted.length > 0 ? [`In no row, and so not swept: ${oneLine(describePaths(unlisted))}`] : []),
    `Changes: ${await describeChanges(run, product)}`,
    ...listSetAside(run),
    ...list("Proposals", numberProposals(backlog)),
    `Verify: ${isVerified(run, product) ? describeVerification(memory.verification) : "not run on the product as it is now"}`,
    describeCost(run),
  ];
}

async function describeChanges({ project, memory }: JeffyRun, product: Product): Promise<string> {
  const { repo } = project;
  const base = repo && memory.base_head && (await findCommit(repo, memory.base_head));
  if (!base || !product.tree) return "not tracked";
  const all = await listChanges(repo, { base: base.tree, head: product.tree });
  const changes = all.filter(({ path }) => !isStatePath(project, path));
  const [added, deleted] = [sum(changes.map((each) => each.addedLines)), sum(changes.map((each) => each.deletedLines))];
  return `${countOf(changes.length, "file")}, +${added} -${deleted}`;
}

function describeCost(run: JeffyRun): string {
  return `Cost: ${describeSpendingInFull(spentBy(run), run.memory.limits)}`;
}

function listSetAside({ memory: { set_aside: all } }: JeffyRun): string[] {
  return all ? [`Set aside: ${all.length}`, ...all.map((each) => `  ${oneLine(describeSetAside(each))}`)] : [];
}

function list(label: string, items: readonly string[]): string[] {
  return [`${label}: ${items.length}`, ...items.map((item) => `  ${truncate(oneLine(item), 300)}`)];
}

function describeTask({ id, severity, title, isBlocked, line }: BacklogTask): string {
  const reason = isBlocked ? /\sBlocked: (.*)/s.exec(line)?.[1] : undefined;
  return `${id} (${severity}) ${title}${reason ? `: ${reason}` : ""}`;
}
