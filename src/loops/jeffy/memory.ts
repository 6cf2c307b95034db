import path from "node:path";
import memorySchema from "../../../schemas/jeffy-memory.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import type { JeffyMemory, Mode } from "../../formats/schemas/jeffy.ts";
import { makePrivateFolder, readFileIfExists, statIfExists, writeFileAtomic } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import { formatJson } from "../../support/json.ts";
import { type LockAttempt, tryLock } from "../../support/lock.ts";
import { tryLockWorkingTree } from "../shared/working-tree.ts";
import type { Project } from "./project.ts";

// What a run keeps in the user's own folder. The agent can edit the project, and a clone may bring any file.

const memoryFormat = defineFormat<JeffyMemory>(memorySchema);

export function blankMemory(runId: string, mode: Mode, baseHead: string | undefined): JeffyMemory {
  return { schema: "jeffy-memory/v1", run_id: runId, mode, base_head: baseHead, notes: [], rejected_checkpoints: 0 };
}

/** That of the project's newest run. */
export function readMemory({ privateFolder }: Project): JeffyMemory | undefined {
  const checked = memoryFormat.parse(readFileIfExists(path.join(privateFolder, "memory.json"))?.toString());
  return "value" in checked ? checked.value : undefined;
}

export function saveMemory(project: Project, memory: JeffyMemory): void {
  writePrivateFile(project, "memory.json", formatJson(memory));
}

/** Returns its path. */
export function writePrivateFile({ privateFolder }: Project, name: string, content: string): string {
  const file = path.join(privateFolder, name);
  makePrivateFolder(path.dirname(file));
  writeFileAtomic(file, content);
  return file;
}

export function hasRunBefore({ privateFolder }: Project, command: string): boolean {
  return statIfExists(path.join(privateFolder, "commands", sha256(command))) !== undefined;
}

export function rememberCommand(project: Project, command: string): void {
  writePrivateFile(project, `commands/${sha256(command)}`, `${command}\n`);
}

/** Takes the project's own lock, which is all that 0.1.0 holds, and the working tree's. Only the holder writes state. */
export function lockProject({ repo, privateFolder }: Project): LockAttempt {
  if (repo && !statIfExists(privateFolder)) return tryLockWorkingTree(repo);
  const own = tryLock(path.join(privateFolder, "lock"));
  if (!repo || "holder" in own) return own;
  const shared = tryLockWorkingTree(repo);
  if ("holder" in shared) own.release();
  return "holder" in shared ? shared : { release: () => void [shared, own].map(({ release }) => release()) };
}
