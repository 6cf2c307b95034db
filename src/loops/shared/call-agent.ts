import path from "node:path";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Repo } from "../../git/repository.ts";
import { openAgentRunner } from "../../reviewers/agent-runner.ts";
import type { AgentCall } from "../../reviewers/launch-agent.ts";
import type { AgentOutcome } from "../../reviewers/outcome.ts";
import type { AgentTask } from "../../reviewers/vendor.ts";
import { makePrivateFolder } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { withoutCredentials } from "../../support/secrets.ts";
import { withTempFolder } from "../../support/temp-folder.ts";

export interface AgentRequest
  extends Pick<AgentTask, "access" | "instruction" | "body" | "schema">,
    Pick<AgentCall, "onActivity" | "onSpawn"> {
  /** By default an empty folder. */
  cwd?: string;
  /** Keeps the prompt and the raw output there. Without it they are thrown away. */
  folder?: string;
  timeoutSeconds?: number;
}

/** Runs one fresh headless process of an agent, confined as its configuration says. The loop commits; the agent does not. */
export async function callAgent(
  repo: Repo | undefined,
  agent: ReviewerConfig,
  step: AgentRequest,
  host: Host,
): Promise<AgentOutcome> {
  const { onActivity, onSpawn, timeoutSeconds = agent.timeout_seconds, ...prompt } = step;
  const runner = await openAgentRunner(repo, [agent], host);
  const outcome = await withTempFolder((temp) => {
    const { cwd = path.join(temp, "empty"), folder = path.join(temp, "agent") } = step;
    if (!step.cwd) makePrivateFolder(cwd);
    const task = { ...prompt, cwd, folder, timeoutSeconds, model: agent.model, effort: agent.effort, host };
    return runner.run({ agent, task, onActivity, onSpawn }, host);
  });
  // What an agent says ends up in files, commit messages and other agents' prompts.
  return outcome.status === "answered" ? { ...outcome, answer: await withoutCredentials(outcome.answer) } : outcome;
}
