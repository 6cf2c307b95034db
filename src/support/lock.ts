import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isNotEmpty } from "./errors.ts";
import { listFolder, makePrivateFolder, removeIfEmpty, removeTree } from "./files.ts";
import { identifyProcess, isProcessAlive } from "./process-identity.ts";

// A lock is a folder that holds one file, named after its owner. Renaming a folder succeeds only onto an absent or
// empty one, and a waiter unlinks only the name of an owner that it found dead, so a live owner is never evicted.
// There is no timer: a lock can be held for a whole review, and is free the moment its owner dies.
// Owners are known by process id, so the lock holds only within one machine and one pid namespace.

export type LockAttempt = { release: () => void } | { holder: number };

export function tryLock(lock: string): LockAttempt {
  const owner = identifyProcess();
  for (;;) {
    const holder = liveHolder(lock);
    if (holder) return { holder: Number.parseInt(holder, 10) };
    if (claim(lock, owner)) return { release: () => release(lock, owner) };
  }
}

/** Waits for the lock, calling `onWait` once if someone holds it. Returns the function that releases it. */
export async function acquireLock(
  lock: string,
  { signal, onWait }: { signal: AbortSignal; onWait: (holder: number) => void },
): Promise<() => void> {
  for (let attempts = 0; ; attempts++) {
    const attempt = tryLock(lock);
    if ("release" in attempt) return attempt.release;
    if (attempts === 0) onWait(attempt.holder);
    await sleep(Math.min(10 + attempts * 5, 200), undefined, { signal });
  }
}

function liveHolder(lock: string): string | undefined {
  for (const { name } of listFolder(lock)) {
    if (isProcessAlive(name)) return name;
    removeTree(path.join(lock, name));
  }
  return undefined;
}

function claim(lock: string, owner: string): boolean {
  const prepared = `${lock}.${owner}`;
  makePrivateFolder(prepared);
  try {
    fs.writeFileSync(path.join(prepared, owner), "");
    fs.renameSync(prepared, lock);
    return true;
  } catch (error) {
    removeTree(prepared);
    if (isNotEmpty(error)) return false;
    throw error;
  }
}

function release(lock: string, owner: string): void {
  fs.rmSync(path.join(lock, owner), { force: true });
  // The next owner may have moved in already, or have come and gone.
  removeIfEmpty(lock);
}
