import type { StopCause } from "../endings.ts";
import type { BacklogTask } from "../state/backlog.ts";
import { canRatchet, findObstacles, hasCleanAudit, mayEvaluate } from "./closing.ts";
import { blockingTasks, iterationsLeft, openTasks, type RunProgress, rowsToSweep } from "./progress.ts";
import { countStrikes, isSweepHopeless } from "./strikes.ts";

const CLOSING_ITERATIONS = 2;
const MAX_REJECTED_CHECKPOINTS = 3;

export type AgentStep = { kind: "audit" } | { kind: "sweep"; rows: string[] } | { kind: "task"; task: BacklogTask };

export type JeffyDecision =
  AgentStep | { kind: "evaluation" } | { kind: "close"; isRatchet: boolean } | { kind: "stop"; limit: StopCause };

/** What a run does next, whichever driver runs it. */
export function decide(progress: RunProgress): JeffyDecision {
  if (canRatchet(progress)) return { kind: "close", isRatchet: true };
  const step = pickStep(progress);
  const limit = findLimit(progress, step);
  // A valid close comes before any limit, and waits only for a Low that there is room for.
  if (findObstacles(progress).length === 0 && (limit || step.kind !== "task"))
    return { kind: "close", isRatchet: false };
  return limit ? { kind: "stop", limit } : step;
}

function pickStep(progress: RunProgress): JeffyDecision {
  const [high] = openTasks(progress, "High");
  if (progress.isFresh) return { kind: "audit" };
  if (high) return { kind: "task", task: high };
  if (progress.mode === "High-hunt") return pickClosingStep(progress);
  const [medium] = openTasks(progress, "Medium");
  const [low] = hasRoomForLow(progress) ? openTasks(progress, "Low") : [];
  const task = medium ?? low;
  // Stale rows wait for the tasks, each of which could make them stale again.
  if (task && progress.unswept.length === 0) return { kind: "task", task };
  const rows = rowsToSweep(progress);
  return rows.length > 0 ? { kind: "sweep", rows } : pickClosingStep(progress);
}

function pickClosingStep(progress: RunProgress): JeffyDecision {
  if (!hasCleanAudit(progress)) return { kind: "audit" };
  if (progress.rejectedCheckpoints > 0) return { kind: "stop", limit: "checkpoint" };
  if (progress.isVerifyRed) return { kind: "stop", limit: "red" };
  return mayEvaluate(progress) ? { kind: "evaluation" } : { kind: "stop", limit: "evaluator" };
}

/** A Low must not use up what the close needs: a sweep of what it touches, and the clean audit. */
function hasRoomForLow(progress: RunProgress): boolean {
  const isEvaluated = progress.iterations.at(-1)?.evaluation === "passed";
  return !isEvaluated && iterationsLeft(progress) > (hasCleanAudit(progress) ? 1 : 2);
}

function findLimit(progress: RunProgress, step: JeffyDecision): StopCause | undefined {
  const { stall, oscillation, overrun } = countStrikes(progress);
  if (progress.rejectedCheckpoints >= MAX_REJECTED_CHECKPOINTS) return "checkpoint";
  if (step.kind === "stop") return step.limit;
  if (iterationsLeft(progress) <= 0) return isClosingIteration(progress, step) ? undefined : "budget";
  if (progress.maxSeconds > 0 && progress.elapsedSeconds > progress.maxSeconds) return "time";
  if (overrun >= 2) return "overrun";
  if (stall >= 2) return "stall";
  if (oscillation >= 2) return "oscillation";
  return isSweepHopeless(progress) ? "sweep" : undefined;
}

/** They can sweep a stale row again and evaluate. An audit, or new blocking work, ends the run instead. */
function isClosingIteration(progress: RunProgress, step: JeffyDecision): boolean {
  return (
    progress.mode === "Improvement" &&
    iterationsLeft(progress) > -CLOSING_ITERATIONS &&
    blockingTasks(progress).length + progress.unswept.length === 0 &&
    hasCleanAudit(progress) &&
    step.kind !== "audit"
  );
}
