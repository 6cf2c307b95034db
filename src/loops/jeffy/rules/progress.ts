import type { MetricsLine, Mode } from "../../../formats/schemas/jeffy.ts";
import type { BacklogTask, TaskSeverity } from "../state/backlog.ts";
import type { RunSettings } from "../state/loop-state.ts";

/** All that the rules know. Both drivers and `jeffy check` gather it in the same way. */
export interface RunProgress extends Pick<RunSettings, "budget" | "maxSeconds" | "maxIterationSeconds"> {
  mode: Mode;
  hasFocus: boolean;
  elapsedSeconds: number;
  /** No run has audited this project yet. */
  isFresh: boolean;
  tasks: readonly BacklogTask[];
  /** Names of inventory rows. */
  unswept: readonly string[];
  stale: readonly string[];
  isAllUnreachable: boolean;
  /** A digest of the product as it is now. */
  product: string;
  isVerifyRed: boolean;
  /** What the verify command printed, if it could not be run before this launch's first iteration. */
  verifyStartError?: string;
  /** How many checkpoints in a row git has refused. */
  rejectedCheckpoints: number;
  /** `satisfied`: it passed this product, or there is nothing for it to judge. `absent`: one is due, and cannot be had. */
  evaluator: "satisfied" | "due" | "absent";
  /** This run's, oldest first. */
  iterations: readonly MetricsLine[];
  /** The newest close of any run that the metrics show, but for a hunt's. It may have left something to the user. */
  lastConvergence?: MetricsLine;
}

export function openTasks({ tasks }: RunProgress, severity: TaskSeverity): BacklogTask[] {
  return tasks.filter((task) => task.severity === severity && !task.isBlocked);
}

/** Open or blocked, they are what a close has to answer for. */
export function seriousTasks({ tasks, mode }: Pick<RunProgress, "tasks" | "mode">): BacklogTask[] {
  return tasks.filter(({ severity }) => severity === "High" || (severity === "Medium" && mode === "Improvement"));
}

export function blockingTasks(progress: Pick<RunProgress, "tasks" | "mode">): BacklogTask[] {
  return seriousTasks(progress).filter(({ isBlocked }) => !isBlocked);
}

export function rowsToSweep({ unswept, stale }: RunProgress): string[] {
  return [...unswept, ...stale];
}

export function iterationsLeft({ budget, iterations }: RunProgress): number {
  return budget - iterations.length;
}
