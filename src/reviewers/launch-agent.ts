import path from "node:path";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { Repo } from "../git/repository.ts";
import { isExecutableFile } from "../support/executable.ts";
import { readFileEnd, writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { runProcess } from "../support/run-process.ts";
import { agentEnvironment } from "./environment.ts";
import { findProgram, invocationOf, programOf, writeInputs } from "./invocation.ts";
import { type AgentOutcome, INTERRUPTED, judgeOutcome } from "./outcome.ts";
import { VENDORS } from "./presets.ts";
import { outputRedactorFor } from "./redact-output.ts";
import { MAX_ANSWER_BYTES } from "./result/find-json.ts";
import { planSandbox } from "./sandbox/plan.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { watchStream } from "./stream-watcher.ts";
import { AGENT_FILES, type AgentTask, type Invocation } from "./vendor.ts";

export interface AgentCall {
  agent: ReviewerConfig;
  task: AgentTask;
  onActivity?(text: string): void;
  onSpawn?(pid: number): void;
}

interface ConfinedCall extends AgentCall {
  repo: Repo | undefined;
  sandbox: Sandbox | undefined;
  privatePaths: readonly string[];
}

/** Starts the agent's program and reads how it went. Only agent-runner.ts calls this. */
export async function launchAgent(run: ConfinedCall, host: Host): Promise<AgentOutcome> {
  const { agent, task } = run;
  const invocation = invocationOf(agent, task);
  const inputs = writeInputs(task, invocation);
  const program = findProgram(agent, host.env);
  if (!program) return { status: "unavailable", reason: `${programOf(agent)} is not installed` };
  if (!isExecutableFile(program)) return { status: "failed", reason: `${program} cannot be executed` };
  for (let args = invocation.args; !host.signal.aborted; ) {
    const { outcome, stderr } = await launch(run, { ...invocation, args }, { program, inputs }, host);
    const adapted = outcome.status === "failed" && VENDORS.get(agent.preset)?.adaptArguments?.(args, stderr);
    if (!adapted) return outcome;
    args = adapted;
  }
  return { status: "failed", reason: INTERRUPTED };
}

async function launch(
  run: ConfinedCall,
  invocation: Invocation,
  { program, inputs }: { program: string; inputs: string[] },
  host: Host,
) {
  const { agent, task, sandbox, privatePaths } = run;
  const [stdoutFile, stderrFile] = [
    path.join(task.folder, AGENT_FILES.stdout),
    path.join(task.folder, AGENT_FILES.stderr),
  ];
  for (const file of [stdoutFile, stderrFile]) writeFileAtomic(file, "");
  const argv = [program, ...invocation.args];
  const ownFiles = [...inputs, stdoutFile, stderrFile];

  const redact = await outputRedactorFor(run.repo, task.cwd, host.env);
  const lost = new AbortController();
  const parser = VENDORS.get(agent.preset)?.createParser(invocation);
  const watcher =
    parser && watchStream(parser, task.access, { onActivity: run.onActivity, onLost: () => lost.abort() });
  const end = await runProcess({
    argv: sandbox?.wrap(argv, planSandbox({ ...task, agent, argv, ownFiles, privatePaths }, host)) ?? argv,
    cwd: task.cwd,
    env: { ...agentEnvironment(agent, task.access, host.env), ...invocation.env, PWD: task.cwd },
    stdinFile: invocation.transport === "stdin" ? path.join(task.folder, AGENT_FILES.input) : undefined,
    stdoutFile,
    stderrFile,
    timeoutSeconds: task.timeoutSeconds,
    signal: AbortSignal.any([host.signal, lost.signal]),
    onSpawn: run.onSpawn,
    onStdoutLine: watcher?.onStdoutLine,
    onStderrLine: watcher?.onStderrLine,
  });
  for (const file of [stdoutFile, stderrFile]) redact.file(file);
  const stderr = readFileEnd(stderrFile, 4000);
  // One byte over the limit is enough for the answer to be refused as too large.
  const stream = watcher?.finish() ?? {
    answer: end.kind === "exited" ? readFileEnd(stdoutFile, MAX_ANSWER_BYTES + 1) : "",
    isFinished: true,
  };
  return { outcome: redact.outcome(judgeOutcome(end, stream, stderr, task.timeoutSeconds)), stderr };
}
