import path from "node:path";
import type { Format } from "../../formats/format.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Job, OpenFinding } from "../../formats/schemas/persist.ts";
import { settledDecisions } from "../../ledger/decisions.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { AgentFailure, AgentOutcome } from "../../reviewers/outcome.ts";
import { readAnswer } from "../shared/answer.ts";
import { type AgentRequest, callAgent } from "../shared/call-agent.ts";
import { failureOfWork } from "../shared/implementer.ts";
import { describeUnavailability } from "../shared/wording.ts";
import { describeJob } from "./prompts.ts";
import { type PersistRun, supervised, timeToRetry } from "./run.ts";
import { listOpenDefects } from "./series.ts";
import { AGENTS_FOLDER } from "./store.ts";
import implementText from "./texts/implement.md?raw";

/** The implementers that have not run out of quota, in order of preference. */
export function remainingImplementers({ implementers, state }: PersistRun): ReviewerConfig[] {
  return implementers.filter(({ name }) => state.implementers.some((each) => each.name === name && !each.lost));
}

/** Has an implementer work on the job, or on one part of it, in `cwd`. */
export async function work(
  run: PersistRun,
  job: Job,
  { agent = firstImplementer(run), cwd = run.repo.root, part }: { agent?: ReviewerConfig; cwd?: string; part?: string },
): Promise<{ status: "worked"; said: string } | AgentFailure> {
  const body = await briefingFor(run, job, part);
  const outcome = await call(run, agent, { access: "write", instruction: implementText, body, cwd });
  const said = outcome.status === "answered" ? outcome.answer : "";
  return noteLoss(run, agent, failureOfWork(outcome) ?? { status: "worked", said });
}

/** Asks the implementer, in its read-only mode, for an answer in JSON. */
export async function ask<T>(
  run: PersistRun,
  prompt: Pick<AgentRequest, "instruction" | "body">,
  format: Format<T>,
): Promise<{ status: "answered"; value: T } | AgentFailure> {
  const agent = firstImplementer(run);
  const outcome = await call(run, agent, { ...prompt, schema: format.schema, access: "read", cwd: run.repo.root });
  return noteLoss(run, agent, readAnswer(outcome, format));
}

export async function briefingFor(run: PersistRun, job: Job, part?: string): Promise<string> {
  // Until a final round has looked again, what a vote reported may long be fixed.
  const isKnown = ({ round }: OpenFinding) =>
    run.state.returns > 0 || !run.state.vote_defects?.some((each) => each.round === round && !each.is_inherited);
  const defects = (await listOpenDefects(run)).filter(isKnown);
  return describeJob(run.state, job, { defects, decisions: settledDecisions(readSeries(run.series.path)), part });
}

function firstImplementer(run: PersistRun): ReviewerConfig {
  const [agent] = remainingImplementers(run);
  if (!agent) throw new Error("A step that needs an implementer was chosen with none left.");
  return agent;
}

async function call(run: PersistRun, agent: ReviewerConfig, step: AgentRequest): Promise<AgentOutcome> {
  const first = await callOnce(run, agent, step);
  if (first.status !== "timed_out") return first;
  const seconds = timeToRetry(agent.timeout_seconds);
  run.listener.announce(`${agent.name} timed out. It gets one more try, of ${seconds} s.`, "detail");
  return callOnce(run, agent, { ...step, timeoutSeconds: seconds });
}

async function callOnce(run: PersistRun, agent: ReviewerConfig, step: AgentRequest): Promise<AgentOutcome> {
  const { state, store, listener, host } = run;
  const folder = path.join(store, AGENTS_FOLDER, `${String(++state.agent_calls).padStart(3, "0")}-${agent.name}`);
  const onActivity = (text: string) => listener.onActivity(`${agent.name} (${text})`);
  return supervised(run, agent.name, (onSpawn) =>
    callAgent(run.repo, agent, { ...step, folder, onActivity, onSpawn }, host),
  );
}

/** Marks an implementer that is unavailable, so that the next one takes over. */
function noteLoss<T extends { status: "worked" | "answered" }>(
  { state, listener }: PersistRun,
  { name }: ReviewerConfig,
  result: T | AgentFailure,
): T | AgentFailure {
  const entry = state.implementers.find((each) => each.name === name);
  if (entry && result.status === "unavailable") {
    entry.lost = describeUnavailability(result);
    listener.announce(`The implementer ${name} is unavailable: ${entry.lost}`, "warning");
  }
  return result;
}
