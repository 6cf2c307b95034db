import { endProcessGroups } from "../../support/end-processes.ts";
import { refuseCommittedLeak } from "../shared/withheld-work.ts";
import { checkpoint } from "./checkpoint.ts";
import { describeEnding, isClose, isPause, type JeffyEnding } from "./endings.ts";
import { lockProject, readMemory } from "./memory.ts";
import { pauseRun } from "./pause.ts";
import type { Project } from "./project.ts";
import { type JeffyReport, reportOn } from "./report.ts";
import { countIterations, type JeffyRun } from "./run.ts";
import { removePartialWrites } from "./state/files.ts";
import { deleteLoopState, readLoopState } from "./state/loop-state.ts";
import { endTurn, revertTurn } from "./steps/turn.ts";

/** Journals why a run stopped short of a close, lets go of the project, and reports. */
export async function endRun(run: JeffyRun, ending: JeffyEnding): Promise<JeffyReport> {
  const { turn, launched } = run.memory;
  await abandonTurn(run);
  // Half a fix, as of an agent whose quota ran out, must not go into the last checkpoint.
  if (turn?.kind === "task") await revertTurn(run, turn);
  const iterations = countIterations(run);
  // A command that stops a resumption must not cost the run its audit and its limits.
  const hasNotResumed = ending.reason === "command" && launched?.is_resumed && iterations === launched.iterations;
  if (isPause(ending) || hasNotResumed) pauseRun(run);
  if (!isClose(ending)) {
    await checkpoint(run, iterations, { item: "WRAPUP", status: "blocked", task: describeEnding(ending) });
  }
  await releaseRun(run);
  return reportOn(run, ending);
}

/** Lets go of the project without a commit. What is in the tree stays there for the next run to salvage. */
export function releaseRun(run: JeffyRun, tip?: string): Promise<void> {
  return abandonTurn(run, tip).finally(() => {
    if (readLoopState(run.project.root)?.runId === run.memory.run_id) deleteLoopState(run.project.root);
  });
}

/** Ends an implementer whose driver was killed, as it would go on changing the tree. A live driver's is left alone. */
export async function endOrphanedAgent(project: Project): Promise<void> {
  const agent = readMemory(project)?.turn?.agent_process;
  if (agent === undefined) return;
  const lock = lockProject(project);
  if ("release" in lock) await endProcessGroups([agent]).finally(lock.release);
}

async function abandonTurn(run: JeffyRun, tip?: string): Promise<void> {
  const { turn } = run.memory;
  removePartialWrites(run.project.root);
  if (!turn) return;
  await endTurn(run, turn);
  await refuseCommittedLeak(run.project.repo, turn, run.host, tip);
}
