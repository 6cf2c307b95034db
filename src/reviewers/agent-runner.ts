import { recordsFolderOf } from "../config/records-folder.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { Repo } from "../git/repository.ts";
import { listWorkingTrees } from "../git/repository.ts";
import type { Host } from "../support/host.ts";
import type { AgentCall } from "./launch-agent.ts";
import { launchAgent } from "./launch-agent.ts";
import type { AgentOutcome } from "./outcome.ts";
import { strictSchema } from "./result/schema.ts";
import { findBubblewrap } from "./sandbox/bubblewrap.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";

/** The only way to start an agent. The agent's configuration decides how it is confined, and no caller can. */
export interface AgentRunner {
  /** Undefined for an agent that runs with the user's rights. */
  sandboxOf(agent: ReviewerConfig): Sandbox | undefined;
  /** Runs a vendor's CLI or a user's program once. */
  run(call: AgentCall, host: Host): Promise<AgentOutcome>;
}

/** Finds the sandbox once for all these agents. It hides the repository and its records from them, and `alsoHidden`. */
export async function openAgentRunner(
  repo: Repo | undefined,
  agents: readonly ReviewerConfig[],
  host: Host,
  alsoHidden: readonly string[] = [],
): Promise<AgentRunner> {
  const support = agents.some(wantsSandbox) ? await findBubblewrap(host.env) : undefined;
  if (support && "problem" in support) host.notify(`There is no OS sandbox for the reviewers: ${support.problem}.`);
  const sandboxOf = (agent: ReviewerConfig) =>
    support && "sandbox" in support && wantsSandbox(agent) ? support.sandbox : undefined;
  const repoPaths = repo ? [...listWorkingTrees(repo), repo.gitDir, repo.commonDir, recordsFolderOf(repo.root)] : [];
  const privatePaths = [...repoPaths, ...alsoHidden];
  return {
    sandboxOf,
    async run(call, callHost) {
      const sandbox = sandboxOf(call.agent);
      if (!sandbox && needsSandbox(call.agent))
        return {
          status: "unavailable",
          reason: "its configuration needs the OS sandbox, which is off or does not work here",
        };
      const task = { ...call.task, schema: call.task.schema && strictSchema(call.task.schema) };
      return launchAgent({ ...call, task, repo, sandbox, privatePaths }, callHost);
    },
  };
}

/** Whether the agent may not run at all without a sandbox. Nothing else can take the network away. */
export function needsSandbox({ sandbox, network }: ReviewerConfig): boolean {
  return sandbox === "required" || network === false;
}

function wantsSandbox({ preset, sandbox }: ReviewerConfig): boolean {
  return preset !== "native" && sandbox !== "off";
}
