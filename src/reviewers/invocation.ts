import path from "node:path";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { findExecutable } from "../support/executable.ts";
import { makePrivateFolder, writeFileAtomic } from "../support/files.ts";
import type { Environment } from "../support/host.ts";
import { formatJson } from "../support/json.ts";
import { VENDORS } from "./presets.ts";
import { AGENT_FILES, type AgentTask, type Invocation, promptOf } from "./vendor.ts";
import { explainView } from "./view.ts";

export function programOf(agent: ReviewerConfig): string {
  return agent.argv?.[0] ?? agent.binary ?? agent.preset;
}

/** Undefined if the agent's program is not installed, and for `native`, which has none. */
export function findProgram(agent: ReviewerConfig, env: Environment): string | undefined {
  return agent.preset === "native" ? undefined : findExecutable(programOf(agent), env);
}

export function invocationOf(agent: ReviewerConfig, task: AgentTask): Invocation {
  const vendor = VENDORS.get(agent.preset);
  if (vendor) return vendor.invoke(explainView(vendor, task));
  const places: Record<string, string> = {
    prompt: path.join(task.folder, AGENT_FILES.input),
    schema: path.join(task.folder, AGENT_FILES.schema),
    workspace: task.cwd,
  };
  const args = (agent.argv ?? [])
    .slice(1)
    .map((word) => word.replace(/\{(prompt|schema|workspace)\}/g, (_, name) => places[name] ?? ""));
  return { args, input: promptOf(task), transport: "file" };
}

/** Returns the paths written. */
export function writeInputs({ folder, schema }: AgentTask, { input, files }: Invocation): string[] {
  makePrivateFolder(folder);
  const contents = { [AGENT_FILES.input]: input, [AGENT_FILES.schema]: formatJson(schema ?? {}), ...files };
  return Object.entries(contents).map(([name, content]) => {
    const file = path.join(folder, name);
    writeFileAtomic(file, content);
    return file;
  });
}
