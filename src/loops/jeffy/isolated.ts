import path from "node:path";
import { findCommit, isAncestor } from "../../git/commits.ts";
import { findRepository, type Repo } from "../../git/repository.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { shellLine } from "../../support/safe-text.ts";
import {
  hasWorktree,
  hostIn,
  type IsolatedRun,
  isIdle,
  isolate,
  listIsolations,
  releaseIsolation,
} from "../shared/isolation.ts";
import { readMemory } from "./memory.ts";
import { openProject } from "./project.ts";
import { readLoopState } from "./state/loop-state.ts";
import { LOOP_STATE } from "./state/paths.ts";

/** The worktree of the last isolated run if that has not closed and its work is not merged, or else a new one. */
export async function openIsolation(repo: Repo, focus: string, host: Host): Promise<IsolatedRun & { isNew: boolean }> {
  const last = (await listIsolations(repo, "jeffy")).find(hasWorktree);
  if (last && (await isMerged(repo, last))) await releaseIsolation(repo, last);
  if (last && hasWorktree(last)) {
    // It would pass for a project outside git, which gets no checkpoints and no evaluator.
    if ("problem" in (await findRepository(host, last.folder))) {
      throw new Refusal(`git cannot open the worktree of the last isolated run, ${last.folder}.`, {
        hint: `If you have moved the repository, run: ${shellLine(["git", "worktree", "repair", last.folder])}`,
      });
    }
    return { ...last, isNew: false };
  }
  const keepOut = [path.join(repo.root, path.relative(repo.root, host.cwd), LOOP_STATE)];
  return { ...(await isolate(repo, { loop: "jeffy", topic: focus, keepOut }, host)), isNew: true };
}

/** Where `status`, `check` and `cancel` act: on a run under way, or else the newest, isolated or not. */
export async function hostOfNewestRun(host: Host): Promise<Host> {
  const repo = await findRepository(host);
  if (!("root" in repo) || readLoopState(host.cwd)) return host;
  const isolations = await listIsolations(repo, "jeffy");
  const last = isolations.find(hasWorktree);
  if (!last) {
    const [closed] = isolations;
    if (closed && !(await isMerged(repo, closed)))
      host.notify(`An isolated run has left its work on the branch ${closed.branch}.`);
    return host;
  }
  if (!(await isNewest(last, repo, host))) return host;
  host.notify(`This is the isolated run on the branch ${last.branch}, in ${last.folder}`);
  return hostIn(last, repo, host);
}

/** A task belongs where the next run will read it, which is the checkout once all the isolated work is merged. */
export async function hostOfBacklog(host: Host): Promise<Host> {
  const repo = await findRepository(host);
  const last = "root" in repo && (await listIsolations(repo, "jeffy")).find(hasWorktree);
  return last && (await isOver(repo, last)) ? host : hostOfNewestRun(host);
}

/** The isolated run that a launch in this checkout would pass over, although the user may mean to go on with it. */
export async function findPassedOver(repo: Repo, host: Host): Promise<IsolatedRun | undefined> {
  const last = (await listIsolations(repo, "jeffy")).find(hasWorktree);
  return last && (await isNewest(last, repo, host)) && !(await isOver(repo, last)) ? last : undefined;
}

async function isNewest(isolation: IsolatedRun, repo: Repo, host: Host): Promise<boolean> {
  const there = hostIn(isolation, repo, host);
  // An id begins with the time of the launch.
  const runIdAt = async (place: Host) => readMemory(await openProject(place))?.run_id ?? "";
  return readLoopState(there.cwd) !== undefined || (await runIdAt(there)) >= (await runIdAt(host));
}

/** The checkout has all of its work, so no later run goes on in its worktree. */
async function isOver(repo: Repo, isolation: IsolatedRun): Promise<boolean> {
  return (await isMerged(repo, isolation)) && isIdle(repo, isolation);
}

async function isMerged(repo: Repo, { branch }: IsolatedRun): Promise<boolean> {
  const [tip, head] = await Promise.all([findCommit(repo, `refs/heads/${branch}`), findCommit(repo, "HEAD")]);
  return tip !== undefined && head !== undefined && isAncestor(repo, tip.id, head.id);
}
