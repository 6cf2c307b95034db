import { endProcessGroups } from "../../support/end-processes.ts";
import { removePartialBooks } from "./books/files.ts";
import { deleteLoopState, readLoopState } from "./books/loop-state.ts";
import { checkpoint } from "./checkpoint.ts";
import { describeEnding, type Ending, isClose } from "./endings.ts";
import { lockProject, readMemory } from "./memory.ts";
import type { Project } from "./project.ts";
import { type Report, reportOn } from "./report.ts";
import { countIterations, type Run } from "./run.ts";
import { endTurn } from "./steps/turn.ts";

/** Journals why a run stopped short of a close, lets go of the project, and reports. */
export async function endRun(run: Run, ending: Ending): Promise<Report> {
  abandonTurn(run);
  if (!isClose(ending)) {
    await checkpoint(run, countIterations(run), { item: "WRAPUP", status: "blocked", task: describeEnding(ending) });
  }
  releaseRun(run);
  return reportOn(run, ending);
}

/** For a run that cannot go on. What is in the tree stays there for the next run to salvage. */
export function releaseRun(run: Run): void {
  abandonTurn(run);
  if (readLoopState(run.project.root)?.runId === run.memory.run_id) deleteLoopState(run.project.root);
}

/** An implementer outlives a driver that was killed, and would go on changing the tree. A live driver's is left alone. */
export async function endOrphanedAgent(project: Project): Promise<void> {
  const agent = readMemory(project)?.turn?.agent_process;
  if (agent === undefined) return;
  const lock = lockProject(project);
  if ("release" in lock) await endProcessGroups([agent]).finally(lock.release);
}

function abandonTurn(run: Run): void {
  const { turn } = run.memory;
  removePartialBooks(run.project.root);
  if (turn) endTurn(run, turn);
}
