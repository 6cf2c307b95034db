import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors.ts";
import { identifyProcess, isProcessAlive, listProcessTree } from "./process-identity.ts";

const POLL_MS = 20;
const POLLS_PER_SIGNAL = 75;

/** Ends a child process and all that it has started. */
export async function endProcessTree(pid: number | undefined): Promise<void> {
  if (pid !== undefined) await endProcesses(listProcessTree(pid).map(identifyProcess), sendSignal);
}

/** Ends the process groups that these processes lead. An identity never matches a later process with its pid. */
export function endProcessGroups(identities: readonly string[]): Promise<void> {
  return endProcesses(identities, signalGroup);
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  sendSignal(-pid, signal);
}

/** Asks first, so that each can clear up, and kills what is left after a moment. */
async function endProcesses(identities: readonly string[], send: typeof sendSignal): Promise<void> {
  const alive = identities.filter(isProcessAlive);
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    for (const identity of alive) send(Number.parseInt(identity, 10), signal);
    for (let polls = 0; polls < POLLS_PER_SIGNAL && alive.some(isProcessAlive); polls++) await sleep(POLL_MS);
  }
}

function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // macOS says EPERM for a group that holds only zombies.
    if (errorCode(error) !== "ESRCH" && errorCode(error) !== "EPERM") throw error;
  }
}
