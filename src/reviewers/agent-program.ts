import path from "node:path";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { Repo } from "../git/repository.ts";
import { makePrivateFolder, readFileEnd, writeFileAtomic } from "../support/files.ts";
import { type Environment, filterEnvironment, type Host } from "../support/host.ts";
import { type ProcessEnd, type ProcessRequest, runProcess } from "../support/run-process.ts";
import { redactSecrets, secretVariables } from "../support/secrets.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { findRoute } from "./routes/find-route.ts";
import { type Route, secretsInVariables } from "./routes/route.ts";
import { planSandbox, withResolvedPath } from "./sandbox/plan.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { AgentTask, ProbeResult } from "./vendor.ts";

const PROBE_SECONDS = 30;
// How a CLI finds a login in the desktop's keyring. The bus can also start programs, so a sandbox keeps it out of reach.
const SESSION_VARIABLE = /^(DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)$/;

/** An agent's installed program, and what holds it in. */
export interface ConfinedAgent {
  agent: ReviewerConfig;
  program: string;
  sandbox: Sandbox | undefined;
  privatePaths: readonly string[];
  repo: Repo | undefined;
}

/** Starts processes with one agent's route, environment and sandbox. Reviews and `doctor` both go through it. */
export interface AgentProgram {
  route: Route;
  /** The arguments that keep the CLI on its route. */
  routeArguments: string[];
  run(request: ProgramRequest): Promise<ProcessEnd>;
  /** Runs a short command with no input, which asks no model. */
  probe(argv: readonly string[], env?: Environment): Promise<ProbeResult>;
  /** The variables whose values must reach no record. */
  secrets: Environment;
}

interface ProgramRequest extends Omit<ProcessRequest, "cwd" | "env"> {
  env?: Environment;
  /** Files in the agent's folder that it must not replace. */
  ownFiles: readonly string[];
}

/** Finds the route first, so that its `Refusal` comes before anything is started. */
export async function withAgentProgram<T>(
  confined: ConfinedAgent,
  task: AgentTask,
  host: Host,
  use: (program: AgentProgram) => Promise<T>,
): Promise<T> {
  const { agent, repo } = confined;
  const { access, cwd, model, body } = task;
  const packetBytes = body ? Buffer.byteLength(body) : agent.max_packet_bytes;
  const request = { ...host, access, cwd, model, packetBytes, repoRoot: repo?.root, startedIn: host.cwd };
  const route = await findRoute(agent, request);
  const { standInFolder } = route;
  if (!standInFolder) return onRoute(confined, route, task, host, use);
  return withTempFolder((temp) => {
    for (const [name, content] of Object.entries(standInFolder.files)) {
      makePrivateFolder(path.dirname(path.join(temp, name)));
      writeFileAtomic(path.join(temp, name), content);
    }
    const env = { ...route.env, ...Object.fromEntries(standInFolder.variables.map((name) => [name, temp])) };
    const writable = [...(agent.writable ?? []), temp];
    return onRoute({ ...confined, agent: { ...agent, writable } }, { ...route, env }, task, host, use);
  });
}

function onRoute<T>(
  { agent, program, sandbox, privatePaths }: ConfinedAgent,
  route: Route,
  { cwd, folder }: AgentTask,
  host: Host,
  use: (program: AgentProgram) => Promise<T>,
): Promise<T> {
  const baseEnv = sandbox
    ? withResolvedPath(route.env)
    : { ...filterEnvironment(host.env, (name) => SESSION_VARIABLE.test(name)), ...route.env };
  const secrets = secretsOf(route, host.env);

  function run({ argv, env, ownFiles, ...request }: ProgramRequest): Promise<ProcessEnd> {
    const confined = { agent, argv: [program, ...argv], cwd, folder, ownFiles, privatePaths, route };
    const wrapped = sandbox?.wrap(argv, planSandbox(confined, host)) ?? argv;
    return runProcess({ ...request, argv: wrapped, cwd, env: { ...baseEnv, ...env, PWD: cwd } });
  }

  function probe(argv: readonly string[], env?: Environment): Promise<ProbeResult> {
    return withTempFolder(async (temp) => {
      const file = path.join(temp, "output");
      const limits = { timeoutSeconds: PROBE_SECONDS, signal: host.signal };
      const end = await run({ argv, env, ownFiles: [], stdoutFile: file, stderrFile: file, ...limits });
      const output = host.signal.aborted ? "" : redactSecrets(readFileEnd(file, 20_000), secrets, []).trim();
      return { succeeded: end.kind === "exited" && end.exitCode === 0, output: output || end.kind };
    });
  }

  const { args = [], privateFile } = route;
  if (!privateFile) return use({ route, routeArguments: args, run, probe, secrets });
  return withTempFolder((temp) => {
    const file = path.join(temp, "route.json");
    writeFileAtomic(file, privateFile.content);
    return use({ route, routeArguments: [...args, privateFile.flag, file], run, probe, secrets });
  });
}

/** A key in a CLI's settings is as secret as one in the environment. Those have no name, or one that may be taken. */
function secretsOf({ env, secrets = [] }: Route, hostEnv: Environment): Environment {
  const fromSettings = secretVariables(env).flatMap(([name, value]) => (value === hostEnv[name] ? [] : value));
  const values = [...fromSettings, ...secrets, ...secretsInVariables(env)];
  return { ...hostEnv, ...Object.fromEntries(values.map((value, index) => [`ROUTE_${index}_SECRET`, value])) };
}
