// --isolate: a loop gets a worktree and a branch of its own, and runs there as it would anywhere.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../../config/records-folder.ts";
import { listBranchNotes, writeBranchNote } from "../../git/branch-notes.ts";
import { checkOutSubmodules, listIgnored } from "../../git/checkout.ts";
import { resolveCommit } from "../../git/commits.ts";
import { currentBranch, findRepository, hasUncommittedChanges, type Repo, withSignal } from "../../git/repository.ts";
import { deleteMergedBranch, openTaskWorktree, removeTaskWorktree, startBranch } from "../../git/task-worktrees.ts";
import { copyDependency } from "../../proof/copy-dependency.ts";
import { findDependencies } from "../../proof/dependencies.ts";
import { relocateEnvironment } from "../../proof/relocate.ts";
import { isInside, makePrivateFolder, removeTree, resolveSymlinks } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { shellLine } from "../../support/safe-text.ts";
import { stateFolderOf } from "./files.ts";
import { tryLockWorkingTree } from "./working-tree.ts";

const MAX_TOPIC_WORDS = 5;

type LoopName = "persist" | "jeffy";

export interface IsolatedRun {
  branch: string;
  /** The worktree. It is gone once the run is finished. */
  folder: string;
}

/** Makes a worktree and a branch at the user's HEAD. The ignored files in `keepOut` are not copied there. */
export async function isolate(
  repo: Repo,
  { loop, topic, keepOut = [] }: { loop: LoopName; topic: string; keepOut?: readonly string[] },
  host: Host,
): Promise<IsolatedRun> {
  const head = await resolveCommit(repo, "HEAD", "HEAD");
  const words = topic.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? [];
  // No slash, which a branch named like the loop would forbid. No name comes twice, so neither do its review records.
  const branch = [loop, ...words.slice(0, MAX_TOPIC_WORDS), randomUUID().slice(0, 6)].join("-");
  // Not under .git, where the vendors' CLIs refuse to write, nor among the temporary files, which a reboot clears.
  const folder = resolveSymlinks(path.join(stateFolderOf(host), "worktrees", branch));
  makePrivateFolder(folder);
  try {
    const own = await openTaskWorktree(repo, folder, head.id);
    await startBranch(own, branch);
    await writeBranchNote(repo, branch, `spar-${loop}`, folder);
    await checkOutSubmodules(repo, head.id, folder);
    await copyDependencies(repo, own, keepOut, host);
  } catch (error) {
    await removeTaskWorktree(withSignal(repo, undefined), folder);
    await deleteMergedBranch(withSignal(repo, undefined), branch);
    throw error;
  }
  if (await hasUncommittedChanges(repo))
    host.notify("The run starts from your last commit, without your uncommitted changes.");
  return { branch, folder };
}

/** A loop's isolated runs, the newest first. Inside the worktree of one there are none: a command is then about that. */
export async function listIsolations(repo: Repo, loop: LoopName): Promise<IsolatedRun[]> {
  const all = (await listBranchNotes(repo, `spar-${loop}`)).map(({ branch, value }) => ({ branch, folder: value }));
  return all.some(({ folder }) => folder === repo.root) ? [] : all.reverse();
}

/** Whether `repo` is the worktree of one of the loop's isolated runs. */
export async function isIsolated(repo: Repo, loop: LoopName): Promise<boolean> {
  return (await listBranchNotes(repo, `spar-${loop}`)).some(({ value }) => value === repo.root);
}

export function hasWorktree({ folder }: IsolatedRun): boolean {
  return fs.existsSync(path.join(folder, ".git"));
}

/** The host as it would be, had the user given the command in the same folder of the worktree. */
export function hostIn({ folder }: IsolatedRun, { root }: Repo, host: Host): Host {
  const cwd = path.join(folder, path.relative(root, resolveSymlinks(host.cwd)));
  const env = relocateEnvironment(host.env, { root, checkout: folder });
  return { ...host, cwd: fs.existsSync(cwd) ? cwd : folder, env };
}

/** Removes the worktree if it is idle, so that the branch can be checked out. */
export async function releaseIsolation(cancellable: Repo, isolation: IsolatedRun): Promise<void> {
  const repo = withSignal(cancellable, undefined);
  if (await isIdle(repo, isolation)) await removeTaskWorktree(repo, isolation.folder);
}

/** No loop runs in the worktree, and it holds nothing that its branch lacks. */
export async function isIdle(repo: Repo, isolation: IsolatedRun): Promise<boolean> {
  const own = await findRepository({ ...repo, cwd: isolation.folder });
  // git cannot open a worktree whose repository has been moved, and so cannot tell what is in it.
  if ("problem" in own) return false;
  const lock = tryLockWorkingTree(own);
  if ("holder" in lock) return false;
  const [isDirty, branch] = await Promise.all([hasUncommittedChanges(own), currentBranch(own)]).finally(lock.release);
  return !isDirty && branch === isolation.branch;
}

/** For a run that never began. Its branch goes too, unless it has commits of its own. */
export async function discardIsolation(repo: Repo, isolation: IsolatedRun): Promise<void> {
  await releaseIsolation(repo, isolation);
  await deleteMergedBranch(withSignal(repo, undefined), isolation.branch);
}

/** Where the work is, and what the user can do with it. `worktree` is given while it is still there. */
export function describeIsolation(branch: string, worktree?: string): string[] {
  const place = `The work is on the branch ${branch}`;
  if (!worktree) return [`${place}. For a pull request: ${shellLine(["git", "push", "-u", "origin", branch])}`];
  return [
    `${place}, in ${worktree}`,
    `To give that worktree up and keep the branch: ${shellLine(["git", "worktree", "remove", worktree])}`,
  ];
}

async function copyDependencies(repo: Repo, own: Repo, keepOut: readonly string[], host: Host): Promise<void> {
  const names = await findDependencies(repo, [recordsFolderOf(repo.root), own.root, ...keepOut], host);
  const absent = names.filter((name) => !fs.existsSync(path.join(own.root, name)));
  for (const name of absent) await copyDependency(name, { root: repo.root, checkout: own.root }, host.signal);
  // What only an uncommitted rule of the user's ignores would be committed here.
  const ignored = (await listIgnored(own)).map((name) => path.join(own.root, name));
  for (const copy of absent.map((name) => path.join(own.root, name)))
    if (resolveSymlinks(path.dirname(copy)) === path.dirname(copy) && !ignored.some((each) => isInside(each, copy)))
      removeTree(copy);
}
