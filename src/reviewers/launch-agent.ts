import path from "node:path";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { Refusal } from "../support/errors.ts";
import { isExecutableFile } from "../support/executable.ts";
import { readFileEnd, writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { type AgentProgram, type ConfinedAgent, withAgentProgram } from "./agent-program.ts";
import { findProgram, invocationOf, programOf, writeInputs } from "./invocation.ts";
import { type AgentOutcome, INTERRUPTED, judgeOutcome } from "./outcome.ts";
import { VENDORS } from "./presets.ts";
import { outputRedactorFor } from "./redact-output.ts";
import { MAX_ANSWER_BYTES } from "./result/find-json.ts";
import { type StreamState, watchStream } from "./stream-watcher.ts";
import { tryOwnSandbox } from "./try-agent.ts";
import { AGENT_FILES, type AgentTask, type Invocation } from "./vendor.ts";

export interface AgentCall {
  agent: ReviewerConfig;
  task: AgentTask;
  /** Room for it was reserved in the host's meter. */
  isReserved?: boolean;
  onActivity?(text: string): void;
  onSpawn?(pid: number): void;
}

type ConfinedCall = AgentCall & Omit<ConfinedAgent, "program">;

/** Starts the agent's program and reads how it went. Only agent-runner.ts calls this. */
export async function launchAgent(run: ConfinedCall, host: Host): Promise<AgentOutcome> {
  const { agent, task } = run;
  const invocation = invocationOf(agent, task);
  const inputs = writeInputs(task, invocation);
  const program = findProgram(agent, host.env);
  if (!program) return { status: "unavailable", reason: `${programOf(agent)} is not installed` };
  if (!isExecutableFile(program)) return { status: "failed", reason: `${program} cannot be executed` };
  try {
    return await withAgentProgram({ ...run, program }, task, host, async (cli) => {
      for (let args = invocation.args; !host.signal.aborted; ) {
        const { outcome, stderr } = await launch(run, { ...invocation, args }, { cli, program, inputs }, host);
        const adapted = outcome.status === "failed" && VENDORS.get(agent.preset)?.adaptArguments?.(args, stderr);
        if (!adapted) return outcome;
        args = adapted;
      }
      return { status: "failed", reason: INTERRUPTED };
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: "unavailable", reason: `${error.message} ${error.hint ?? ""}`.trim() };
  }
}

async function launch(
  run: ConfinedCall,
  invocation: Invocation,
  { cli, program, inputs }: { cli: AgentProgram; program: string; inputs: string[] },
  host: Host,
) {
  const { agent, task } = run;
  const [stdoutFile, stderrFile] = [
    path.join(task.folder, AGENT_FILES.stdout),
    path.join(task.folder, AGENT_FILES.stderr),
  ];
  for (const file of [stdoutFile, stderrFile]) writeFileAtomic(file, "");

  const redact = await outputRedactorFor(run.repo, task.cwd, cli.secrets);
  const lost = new AbortController();
  const vendor = VENDORS.get(agent.preset);
  const parser = vendor?.createParser(invocation, cli.route.env);
  const watcher =
    parser && watchStream(parser, task.access, { onActivity: run.onActivity, onLost: () => lost.abort() });
  const end = await cli.run({
    argv: [program, ...invocation.args, ...cli.routeArguments],
    env: invocation.env,
    ownFiles: [...inputs, stdoutFile, stderrFile],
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
  const stream: StreamState = watcher?.finish() ?? {
    answer: end.kind === "exited" ? readFileEnd(stdoutFile, MAX_ANSWER_BYTES + 1) : "",
    isFinished: true,
  };
  if (stream.answer) stream.model ??= cli.route.model;
  const obstacle = vendor && stream.isSandboxInDoubt ? await tryOwnSandbox(cli, program, vendor, task) : undefined;
  if (obstacle) stream.failure ??= { kind: "failure", message: `it read no file, as it ${obstacle.detail}` };
  return { outcome: redact.outcome(judgeOutcome(end, stream, stderr, task.timeoutSeconds)), stderr };
}
