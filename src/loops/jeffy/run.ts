import type { JeffyMemory, MetricsLine, Turn } from "../../formats/schemas/jeffy.ts";
import { currentBranch } from "../../git/repository.ts";
import type { Host } from "../../support/host.ts";
import { saveMemory } from "./memory.ts";
import type { Project } from "./project.ts";
import { undoForbiddenEdits } from "./state/guard.ts";
import type { LoopState } from "./state/loop-state.ts";
import { readMetrics } from "./state/metrics.ts";
import { SET_ASIDE } from "./state/paths.ts";

/** A run under way, in the process that holds the project's lock. */
export interface JeffyRun {
  project: Project;
  host: Host;
  state: LoopState;
  memory: JeffyMemory;
  /** When this process will be killed, in milliseconds. Only a hook has such a time. */
  deadline?: number;
  /** What the agent, the verify command or a reviewer is doing now. */
  onActivity?(text: string): void;
}

export function remember(run: JeffyRun, changes: Partial<JeffyMemory>): void {
  run.memory = { ...run.memory, ...changes };
  saveMemory(run.project, run.memory);
}

/** Tells the user now, and the agent in its next prompt. */
export function note(run: JeffyRun, text: string): void {
  run.host.notify(text);
  remember(run, { notes: [...run.memory.notes, text] });
}

export function iterationsOf(metrics: readonly MetricsLine[], runId: string): MetricsLine[] {
  return metrics.filter(({ run_id, kind }) => run_id === runId && kind !== "close");
}

export function countIterations({ project, memory }: JeffyRun): number {
  return iterationsOf(readMetrics(project.root), memory.run_id).length;
}

export async function restoreStateFiles(run: JeffyRun, copies: Turn["books"]): Promise<void> {
  if (!(await isOnOwnBranch(run))) return;
  const restored = undoForbiddenEdits(run.project.root, copies);
  if (restored.length === 0) return;
  note(run, `Edits to ${restored.join(", ")} were undone, because only jeffy may make them. See ${SET_ASIDE}/.`);
}

/** Shortens a time limit so that a hook can still write its result. */
export function withinDeadline({ deadline = Infinity }: JeffyRun, seconds: number): number {
  return Math.max(1, Math.min(seconds, Math.floor((deadline - Date.now()) / 1000)));
}

/** On another branch the state files are that branch's, and are none of the run's business. */
export async function isOnOwnBranch({ project, memory }: Pick<JeffyRun, "project" | "memory">): Promise<boolean> {
  return !project.repo || !memory.position || memory.position.branch === (await currentBranch(project.repo));
}
