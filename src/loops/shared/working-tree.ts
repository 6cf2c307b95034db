import fs from "node:fs";
import path from "node:path";
import { operationInProgress } from "../../git/activity.ts";
import { commitAll, refuseMissingIdentity } from "../../git/checkpoint.ts";
import { type Repo, withSignal } from "../../git/repository.ts";
import { Refusal } from "../../support/errors.ts";
import { readFileIfExists, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { type LockAttempt, tryLock } from "../../support/lock.ts";
import { recordableOutput } from "../../support/secrets.ts";
import { readPosition } from "./position.ts";
import { keepStaged } from "./set-aside.ts";
import { announceWithheld, refuseCommittedLeak } from "./withheld-work.ts";

// How a loop that edits and commits comes to own a working tree, and how it keeps its work there.

// Both lie in the working tree's own git folder. The lock has the name that spar persist 0.1.0 also takes.
const LOCK = "spar-persist.lock";
const RESERVATION = "spar-reservation";

/** Takes the one lock that all such loops share. */
export function tryLockWorkingTree(repo: Repo): LockAttempt {
  return tryLock(path.join(repo.gitDir, LOCK));
}

/** Runs `use` and releases the lock, or refuses if another loop holds it. */
export async function withLockOrRefuse<T>(lock: LockAttempt, use: () => Promise<T>): Promise<T> {
  if ("release" in lock) return use().finally(lock.release);
  throw new Refusal(`A loop is already running in this working tree, as process ${lock.holder}.`, {
    hint: 'Wait for it, or use another worktree. Ctrl-C stops it, and so does "jeffy cancel" if it is jeffy.',
  });
}

/** Keeps other loops out for as long as `stateFile` exists. While a chat has its turn, no process holds the lock. */
export function reserveWorkingTree(repo: Repo, stateFile: string): void {
  writeFileAtomic(path.join(repo.gitDir, RESERVATION), path.relative(repo.root, stateFile));
}

/** Refuses a working tree that is reserved for another run than that of `ownStateFile`, or where commits cannot be made. */
export async function refuseUnfitWorkingTree(repo: Repo, ownStateFile?: string): Promise<void> {
  const reservedBy = readFileIfExists(path.join(repo.gitDir, RESERVATION))?.toString();
  const stateFile = reservedBy && path.join(repo.root, reservedBy);
  if (stateFile && stateFile !== ownStateFile && fs.existsSync(stateFile)) {
    throw new Refusal(`A jeffy run is under way in this working tree, as ${reservedBy} shows.`, {
      hint: 'Let it finish, run "jeffy cancel" in its folder, or use another worktree.',
    });
  }
  const operation = operationInProgress(repo);
  if (operation) {
    throw new Refusal(`A ${operation} is in progress, and the loop's commits would end up in it.`, {
      hint: `Finish it, or run: git ${operation} ${operation === "bisect" ? "reset" : "--abort"}`,
    });
  }
  await refuseMissingIdentity(repo);
}

/**
 * Commits all work, with the user's hooks. If git or a hook refuses, the work stays in the tree and the result is what
 * they printed, without secrets. When the host's signal fires, the hooks are ended and this throws.
 */
export async function commitWork(repo: Repo, message: string, host: Host): Promise<string | undefined> {
  const { env, signal } = host;
  const start = await readPosition(repo);
  await keepStaged(repo, host.notify);
  const committing = commitAll(withSignal(repo, signal), message, (withheld) => announceWithheld(repo, withheld, host));
  // A hook that runs "git add --all" puts the withheld files back, and the commit may be made before Ctrl-C ends git.
  const { refusal } = await committing.finally(() => refuseCommittedLeak(repo, start, host));
  // Ctrl-C reaches git and its hooks too, and that is no objection to the work.
  signal.throwIfAborted();
  return refusal && recordableOutput(refusal, env, repo.root);
}
