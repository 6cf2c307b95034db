import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { releaseRun } from "./end-run.ts";
import { blankMemory, lockProject, readMemory } from "./memory.ts";
import { readProduct } from "./product.ts";
import { openProject, type Project } from "./project.ts";
import { describeGoingOn, describeProgress } from "./report.ts";
import { canRatchet, findLeftToUser, findObstacles } from "./rules/closing.ts";
import { isOnOwnBranch, type JeffyRun } from "./run.ts";
import { readStateText } from "./state/files.ts";
import { deleteLoopState, describeOwner, type LoopState, parseLoopState, readLoopState } from "./state/loop-state.ts";
import { readMetrics } from "./state/metrics.ts";
import { PLAN } from "./state/paths.ts";
import { loadPlan } from "./state/plan.ts";
import { survey } from "./survey.ts";

// What a user can do to a run from outside it.

/** Why the current run, or else the last one, could not close now. The verify command is left out. */
export async function checkClose(host: Host): Promise<string[]> {
  const project = await openProject(host);
  if (readStateText(project.root, PLAN) === "") {
    throw new Refusal(`There is no ${PLAN} here.`, {
      hint: 'Go to the project\'s folder, or start a run with "jeffy".',
    });
  }
  const progress = {
    ...(await survey(await newestRun(project, host), await readProduct(project))),
    isVerifyRed: false,
  };
  const obstacles = canRatchet({ ...progress, iterations: [] }) ? [] : findObstacles(progress);
  return [...obstacles, ...findLeftToUser(progress)];
}

export async function describeStatus(host: Host): Promise<string[]> {
  const project = await openProject(host);
  const state = readLoopState(project.root);
  const run = await newestRun(project, host);
  if (!state && run.memory.run_id === "") return ["No run is under way, and none is recorded here."];
  const close = readMetrics(project.root).findLast(
    ({ run_id, kind }) => run_id === run.memory.run_id && kind === "close",
  );
  const caveat = close?.unevaluated ? ", with no evaluator" : "";
  const headline = state
    ? `A run holds this project: ${describeOwner(state)}.`
    : `No run is under way. The last one ${close ? `ended as ${close.status}${caveat}` : "did not close"}.`;
  return [headline, ...(await describeProgress(run)), ...(run.memory.paused ? [await describeGoingOn(run)] : [])];
}

/** Ends a run from outside it, and returns what to tell the user. */
export async function cancelRun(project: Project, state: LoopState, host: Host): Promise<string> {
  const lock = lockProject(project);
  if ("holder" in lock) {
    deleteLoopState(project.root);
    return `Cancelled. Process ${lock.holder} will stop when its iteration is over.`;
  }
  try {
    const memory = readMemory(project);
    // The user may have moved on to a branch of their own, whose commits are not the run's.
    const tip = memory?.turn?.branch && `refs/heads/${memory.turn.branch}`;
    if (memory?.run_id === state.runId) await releaseRun({ project, host, state, memory }, tip);
    deleteLoopState(project.root);
    return `Cancelled the run (${describeOwner(state)}). Its work and state files are kept.`;
  } finally {
    lock.release();
  }
}

/** The run under way, or else the last one. A clone has no memory of it, so there it is rebuilt from the metrics. */
async function newestRun(project: Project, host: Host): Promise<JeffyRun> {
  const last = readMetrics(project.root).at(-1);
  const remembered = readMemory(project);
  // A run that ended before its first iteration has no metrics. An id begins with the time of the launch.
  const isNewer =
    remembered && remembered.run_id > (last?.run_id ?? "") && (await isOnOwnBranch({ project, memory: remembered }));
  const newest = isNewer ? { run_id: remembered.run_id, budget: remembered.launched?.budget } : last;
  const rebuilt = { ...parseLoopState(""), runId: newest?.run_id ?? "", budget: newest?.budget ?? 0 };
  const state = readLoopState(project.root) ?? rebuilt;
  if (remembered?.run_id === state.runId) return { project, host, state, memory: remembered };
  const mode = loadPlan(project.root).mode === "High-hunt" ? "High-hunt" : "Improvement";
  return { project, host, state, memory: blankMemory(state.runId, mode, last?.base_head) };
}
