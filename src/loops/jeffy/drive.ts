import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import { identifyProcess } from "../../support/process-identity.ts";
import { callAgent } from "../shared/call-agent.ts";
import { failureOfWork } from "../shared/implementer.ts";
import { describeUnavailability } from "../shared/wording.ts";
import { advance } from "./advance.ts";
import { endRun, releaseRun } from "./end-run.ts";
import { type JeffyReport, reportOnMove } from "./report.ts";
import { type JeffyRun, remember } from "./run.ts";
import { TreeMoved } from "./stay-put.ts";
import { finishTurn } from "./steps/finish.ts";

/** The default driver: a fresh implementer process for each iteration, until the run ends. */
export async function drive(run: JeffyRun, implementer: ReviewerConfig): Promise<JeffyReport> {
  try {
    for (;;) {
      const next = await advance(run, "implied");
      if (next.kind === "end") return await endRun(run, next.ending);
      const { instruction, prompt, turn } = next;
      const onSpawn = (pid: number) => remember(run, { turn: { ...turn, agent_process: identifyProcess(pid) } });
      const step = { instruction, ...prompt, cwd: run.project.root, onActivity: run.onActivity, onSpawn };
      run.onActivity?.(`${implementer.name} is working`);
      const outcome = await callAgent(run.project.repo, implementer, { ...step, access: "write" }, run.host);
      run.host.signal.throwIfAborted();
      // A quota or a login that has run out ends the run. It is no failed attempt at a task, and another would not help.
      const failure = failureOfWork(outcome);
      if (failure?.status === "unavailable") {
        const detail = `${implementer.name}: ${describeUnavailability(failure)}`;
        return await endRun(run, { reason: "implementer", detail });
      }
      await finishTurn(run, turn, outcome);
    }
  } catch (error) {
    if (error instanceof TreeMoved) return reportOnMove(run, error);
    throw error;
  } finally {
    await releaseRun(run);
  }
}
