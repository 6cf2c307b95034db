import { recordsFolderOf } from "../config/records-folder.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { listCredentialFiles } from "../git/credential-files.ts";
import type { Repo } from "../git/repository.ts";
import { listWorkingTrees } from "../git/repository.ts";
import type { Host } from "../support/host.ts";
import type { AgentCall } from "./launch-agent.ts";
import { launchAgent } from "./launch-agent.ts";
import type { AgentOutcome } from "./outcome.ts";
import { reportsCost, VENDORS } from "./presets.ts";
import { strictSchema } from "./result/schema.ts";
import { findBubblewrap, findNestingProblem } from "./sandbox/bubblewrap.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { type AgentTrial, tryAgent } from "./try-agent.ts";

/** The only way to start an agent. The agent's configuration decides how it is confined, and no caller can. */
export interface AgentRunner {
  /** Undefined for an agent that runs with the user's rights. */
  sandboxOf(agent: ReviewerConfig): Sandbox | undefined;
  /** Says so if this agent cannot have the sandbox that the others get. */
  sandboxWarningOf(agent: ReviewerConfig): string | undefined;
  /** Why the agent may not run here at all. */
  refusalOf(agent: ReviewerConfig): string | undefined;
  /** Runs a vendor's CLI or a user's program once. It throws `OverBudget` if the host's meter has no room. */
  run(call: AgentCall, host: Host): Promise<AgentOutcome>;
  /** Tries a vendor's CLI as `run` would start it, without a model call. A user's program cannot be tried. */
  tryOut(agent: ReviewerConfig, program: string): Promise<AgentTrial | undefined>;
}

/** Finds the sandbox once for all these agents. It hides the repository and its records from them, and `alsoHidden`. */
export async function openAgentRunner(
  repo: Repo | undefined,
  agents: readonly ReviewerConfig[],
  host: Host,
  alsoHidden: readonly string[] = [],
): Promise<AgentRunner> {
  const confined = agents.filter(wantsSandbox);
  const [{ sandbox, nestingProblem }, credentialFiles] = await Promise.all([
    findSandbox(confined, host),
    confined.length > 0 ? listCredentialFiles(repo, host) : [],
  ]);
  const cannotNest = (agent: ReviewerConfig) => Boolean(nestingProblem) && wantsSandbox(agent) && hasOwnSandbox(agent);
  const sandboxOf = (agent: ReviewerConfig) => (wantsSandbox(agent) && !cannotNest(agent) ? sandbox : undefined);
  const repoPaths = repo ? [...listWorkingTrees(repo), repo.gitDir, repo.commonDir, recordsFolderOf(repo.root)] : [];
  const privatePaths = [...repoPaths, ...alsoHidden, ...credentialFiles];
  const confinementOf = (agent: ReviewerConfig) => ({ sandbox: sandboxOf(agent), privatePaths, repo });

  function sandboxWarningOf(agent: ReviewerConfig): string | undefined {
    if (!cannotNest(agent)) return undefined;
    return `it runs in its own sandbox alone, which hides none of your files, because ${nestingProblem}`;
  }

  function refusalOf(agent: ReviewerConfig): string | undefined {
    if (sandboxOf(agent) || !needsSandbox(agent)) return undefined;
    const why = cannotNest(agent) ? `but ${nestingProblem}` : "which is off or does not work here";
    return `its configuration needs the OS sandbox, ${why}`;
  }

  return {
    sandboxOf,
    sandboxWarningOf,
    refusalOf,
    async run(call, callHost) {
      const reason = refusalOf(call.agent);
      if (reason) return { status: "unavailable", reason };
      const task = { ...call.task, schema: call.task.schema && strictSchema(call.task.schema) };
      const outcome = await launchCounted({ ...call, task, ...confinementOf(call.agent) }, callHost);
      const warning = sandboxWarningOf(call.agent);
      return warning ? { ...outcome, warnings: [warning, ...(outcome.warnings ?? [])] } : outcome;
    },
    async tryOut(agent, program) {
      const vendor = VENDORS.get(agent.preset);
      if (!vendor || refusalOf(agent)) return undefined;
      return tryAgent({ agent, program, ...confinementOf(agent) }, vendor, host);
    },
  };
}

/** Whether the agent may not run at all without a sandbox. Nothing else can take the network away. */
export function needsSandbox({ sandbox, network }: ReviewerConfig): boolean {
  return sandbox === "required" || network === false;
}

/** Counts the call before it starts, so that neither a kill nor a call beside it can get past the limit. */
async function launchCounted(call: Parameters<typeof launchAgent>[0], host: Host): Promise<AgentOutcome> {
  const counted = host.meter?.begin({ isPriced: reportsCost(call.agent) }, call.isReserved);
  let hasStarted = false;
  function onSpawn(pid: number): void {
    hasStarted = true;
    call.onSpawn?.(pid);
  }
  let outcome: AgentOutcome | undefined;
  try {
    outcome = await launchAgent({ ...call, onSpawn }, host);
    return outcome;
  } finally {
    if (hasStarted) counted?.end(outcome?.usage);
    else counted?.cancel();
  }
}

async function findSandbox(
  agents: readonly ReviewerConfig[],
  host: Host,
): Promise<{ sandbox?: Sandbox; nestingProblem?: string }> {
  if (agents.length === 0) return {};
  const support = await findBubblewrap(host.env);
  if ("problem" in support) {
    host.notify(`There is no OS sandbox for the reviewers: ${support.problem}.`);
    return {};
  }
  const { sandbox } = support;
  return { sandbox, nestingProblem: agents.some(hasOwnSandbox) ? await findNestingProblem(sandbox) : undefined };
}

function wantsSandbox({ preset, sandbox }: ReviewerConfig): boolean {
  return preset !== "native" && sandbox !== "off";
}

function hasOwnSandbox({ preset }: ReviewerConfig): boolean {
  return VENDORS.get(preset)?.ownSandboxProbe !== undefined;
}
