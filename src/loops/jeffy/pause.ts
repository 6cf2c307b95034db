import type { JeffyMemory } from "../../formats/schemas/jeffy.ts";
import { keysOf } from "../../support/collections.ts";
import { describeSpending } from "../shared/spending.ts";
import type { LaunchRequest } from "./launch/launch.ts";
import { readMemory, saveMemory } from "./memory.ts";
import type { Project } from "./project.ts";
import { countIterations, iterationsOf, type JeffyRun, remember } from "./run.ts";
import { readMetrics } from "./state/metrics.ts";

// A run that stops for want of money or of an agent has done nothing wrong. The next launch goes on with the same run,
// so its audit still counts, and so does what it has spent.

export function pauseRun(run: JeffyRun): void {
  const { budget, focus } = run.state;
  remember(run, { paused: { iterations: countIterations(run), budget, focus } });
}

/** The request with the paused run that it goes on with, and that run's settings where it names none of its own. */
export function withPausedRun(project: Project, request: LaunchRequest): LaunchRequest {
  const memory = readMemory(project);
  if (!memory?.paused || memory.mode !== request.mode) return request;
  const { iterations, budget, focus } = memory.paused;
  // Another focus asks for another audit, and another branch does not hold the run's iterations.
  const isHere = iterationsOf(readMetrics(project.root), memory.run_id).length === iterations;
  if (!isHere || (request.focus !== "" && request.focus !== focus)) return request;
  const limits = { ...memory.limits, ...request.limits };
  return { ...request, focus, limits, budget: request.isDefaultBudget ? budget : request.budget, resumes: memory };
}

/** What a run keeps over a pause. The verify command runs again, because the machine may have changed. */
export function keptOverPause({ run_id, base_head, notes, spent, kept_reviews, paused }: JeffyMemory) {
  return { run_id, notes, spent, kept_reviews, ...(paused?.iterations ? { base_head } : {}) };
}

export function describeResumption({ resumes, limits }: LaunchRequest): string | undefined {
  if (!resumes?.paused) return undefined;
  const spent = resumes.spent ? ` Spent: ${describeSpending(resumes.spent, limits)}.` : "";
  return `Going on with the run that paused before iteration ${resumes.paused.iterations + 1}.${spent}`;
}

/** Someone who did not type a limit at a resumption may well expect it to outlast a Ctrl-C too. */
export function describeDroppedLimits(project: Project, { limits = {} }: LaunchRequest): string[] {
  const earlier = readMemory(project)?.limits ?? {};
  return keysOf(earlier)
    .filter((key) => limits[key] === undefined)
    .map((key) => `Warning: this is a new run, so --${key.replace("_", "-")} ${earlier[key]} no longer applies.`);
}

/** Makes the next launch a new run. False if none was paused. */
export function dropPausedRun(project: Project): boolean {
  const memory = readMemory(project);
  if (memory?.paused) saveMemory(project, { ...memory, paused: undefined });
  return memory?.paused !== undefined;
}
