import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import { identifyProcess } from "../../support/process-identity.ts";
import { callAgent } from "../shared/call-agent.ts";
import { describeUnavailability } from "../shared/wording.ts";
import { advance, type Next } from "./advance.ts";
import { attachBudget, stopForBudget } from "./budget.ts";
import { findWhyItCannotWork } from "./cannot-work.ts";
import { endRun, releaseRun } from "./end-run.ts";
import type { JeffyEnding } from "./endings.ts";
import { type JeffyReport, reportOnMove } from "./report.ts";
import { type JeffyRun, remember } from "./run.ts";
import { TreeMoved } from "./stay-put.ts";
import { finishTurn } from "./steps/finish.ts";

/** The default driver: a fresh implementer process for each iteration, until the run ends. */
export async function drive(run: JeffyRun, implementer: ReviewerConfig): Promise<JeffyReport> {
  attachBudget(run);
  try {
    for (;;) {
      const next = await advance(run, "implied");
      if (next.kind === "end") return await endRun(run, next.ending);
      const ending = await takeTurn(run, implementer, next).catch(stopForBudget);
      if (!ending) continue;
      // No agent has acted on them, so they go into the prompt that resumes the run.
      remember(run, { notes: next.notes });
      return await endRun(run, ending);
    }
  } catch (error) {
    if (error instanceof TreeMoved) return reportOnMove(run, error);
    throw error;
  } finally {
    await releaseRun(run);
  }
}

/** Returns an ending if the implementer cannot work. */
async function takeTurn(
  run: JeffyRun,
  implementer: ReviewerConfig,
  { instruction, prompt, turn }: Extract<Next, { kind: "turn" }>,
): Promise<JeffyEnding | undefined> {
  const onSpawn = (pid: number) => remember(run, { turn: { ...turn, agent_process: identifyProcess(pid) } });
  const step = { instruction, ...prompt, cwd: run.project.root, onActivity: run.onActivity, onSpawn };
  run.onActivity?.(`${implementer.name} is working`);
  const outcome = await callAgent(run.project.repo, implementer, { ...step, access: "write" }, run.host);
  run.host.signal.throwIfAborted();
  const failure = await findWhyItCannotWork(run, turn, outcome);
  if (failure) return { reason: "implementer", detail: `${implementer.name}: ${describeUnavailability(failure)}` };
  await finishTurn(run, turn, outcome);
  return undefined;
}
