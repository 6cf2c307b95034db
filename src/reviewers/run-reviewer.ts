import path from "node:path";
import type { Attempt, ReviewerRecord } from "../formats/schemas/round.ts";
import { ignoreOverBudget } from "../support/call-meter.ts";
import { sum } from "../support/collections.ts";
import type { Host } from "../support/host.ts";
import { secondsBetween, timestamp } from "../support/time.ts";
import type { AgentRunner } from "./agent-runner.ts";
import { invocationOf } from "./invocation.ts";
import type { AgentCall } from "./launch-agent.ts";
import type { AgentFailure, AgentOutcome } from "./outcome.ts";
import { type CheckedAnswer, checkAnswer, type Expectation } from "./result/check.ts";
import { describeDiscardedFindings } from "./result/discarded.ts";
import { completeRecord, type Review, totalUsage } from "./reviewer-record.ts";

/** Runs one reviewer to a checked result. A quota or rate refusal gets one more try with the fallback model. */
export async function runReviewer(
  runner: AgentRunner,
  run: AgentCall,
  start: ReviewerRecord,
  expected: Expectation,
  host: Host,
): Promise<Review> {
  const first = await attemptReview(runner, run, expected, host);
  const fallback = run.agent.fallback_model;
  const tries = [first];
  if ("cause" in first.ending && first.ending.cause === "quota" && fallback && fallback !== run.task.model) {
    run.onActivity?.(`falling back to ${fallback}`);
    const task = { ...run.task, model: fallback, folder: path.join(run.task.folder, "fallback") };
    // Throwing would abort the other reviewers, whose calls are paid for.
    const second = await attemptReview(runner, { ...run, task, isReserved: false }, expected, host).catch(
      ignoreOverBudget,
    );
    if (second) tries.push(second);
  }
  const { ending, attempt, outcome } = tries.at(-1) ?? first;
  const record: ReviewerRecord = {
    ...start,
    status: attempt.status,
    reason: attempt.reason,
    resets: attempt.resets,
    observed_model: outcome.model ?? null,
    fallback_used: tries.length > 1,
    sandbox: runner.sandboxOf(run.agent)?.name ?? "none",
    elapsed_seconds: sum(tries.map(({ attempt }) => attempt.elapsed_seconds)),
    attempts: tries.map(({ attempt }) => attempt),
    usage: totalUsage(tries.map(({ outcome }) => outcome.usage)),
    warnings: [...(outcome.warnings ?? []), ...tries.flatMap(({ discarded }) => discarded)],
  };
  return ending.status === "completed" ? { record: completeRecord(record, ending), result: ending.result } : { record };
}

function judgeAnswer(outcome: AgentOutcome, expected: Expectation): CheckedAnswer | AgentFailure {
  if (outcome.status !== "answered") return outcome;
  const checked = checkAnswer(outcome.answer, expected);
  return (checked.status === "invalid_output" && outcome.otherwise) || checked;
}

async function attemptReview(runner: AgentRunner, run: AgentCall, expected: Expectation, host: Host) {
  const startedAt = timestamp();
  let hasStarted = false;
  function onSpawn(pid: number): void {
    hasStarted = true;
    run.onSpawn?.(pid);
  }
  const outcome = await runner.run({ ...run, onSpawn }, host);
  const finishedAt = timestamp();
  const ending = judgeAnswer(outcome, expected);
  const attempt: Attempt = {
    model: run.task.model ?? "",
    status: ending.status,
    reason: "reason" in ending ? ending.reason : undefined,
    resets: "resets" in ending ? ending.resets : undefined,
    not_started: !hasStarted || undefined,
    packet_transport: invocationOf(run.agent, run.task).transport,
    elapsed_seconds: Math.max(0, secondsBetween(startedAt, finishedAt)),
    started_at: startedAt,
    finished_at: finishedAt,
  };
  const isDiscarded = outcome.status === "answered" && ending.status !== "completed";
  return { outcome, ending, attempt, discarded: isDiscarded ? describeDiscardedFindings(outcome.answer) : [] };
}
