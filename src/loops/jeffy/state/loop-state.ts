import fs from "node:fs";
import path from "node:path";
import { readFileIfExists } from "../../../support/files.ts";
import { writeStateText } from "./files.ts";
import { readFrontMatter, setFrontMatter } from "./front-matter.ts";
import { LOOP_STATE } from "./paths.ts";

/** What the user chooses at the launch. */
export interface RunSettings {
  /** 0 if the state file holds no number. */
  budget: number;
  /** On one line. */
  focus: string;
  /** For these three, 0 is off. */
  maxSeconds: number;
  maxIterationSeconds: number;
  maxContextGrowth: number;
}

/** What the user may change while a run is under way. It is read again before each iteration. */
export interface LoopState extends RunSettings {
  runId: string;
  sessionId: string;
  iteration: number;
  promptPath: string;
  startedAt: string;
  /** 0 leaves it to jeffy. */
  verifyTimeoutSeconds: number;
}

export function readLoopState(root: string): LoopState | undefined {
  const content = readFileIfExists(path.join(root, LOOP_STATE));
  return content && parseLoopState(content.toString());
}

export function parseLoopState(content: string): LoopState {
  const values = readFrontMatter(content);
  const text = (key: string) => values.get(key) ?? "";
  const number = (key: string) => (/^\d{1,9}(\.\d+)?$/.test(text(key)) ? Number(text(key)) : 0);
  return {
    runId: text("run_id"),
    sessionId: text("session_id"),
    iteration: number("iteration"),
    budget: Math.floor(number("max_iterations")),
    focus: text("focus"),
    promptPath: text("prompt_path"),
    startedAt: text("started_at"),
    maxSeconds: number("max_wall_clock_seconds"),
    maxIterationSeconds: number("max_iteration_seconds"),
    maxContextGrowth: number("max_context_growth"),
    verifyTimeoutSeconds: number("verify_timeout_seconds"),
  };
}

/** Changes values in the file. One that is gone stays gone, because deleting it is how a run is cancelled. */
export function updateLoopState(root: string, values: Record<string, string | number>): void {
  const before = readFileIfExists(path.join(root, LOOP_STATE))?.toString();
  if (before === undefined) return;
  const after = Object.entries(values).reduce((text, [key, value]) => setFrontMatter(text, key, value), before);
  writeStateText(root, LOOP_STATE, after);
}

export function deleteLoopState(root: string): void {
  fs.rmSync(path.join(root, LOOP_STATE), { force: true });
}

export function describeOwner({ sessionId, startedAt, iteration, budget }: LoopState): string {
  return `owner ${sessionId || "unknown"}, started ${startedAt || "at an unknown time"}, iteration ${iteration}/${budget}`;
}
