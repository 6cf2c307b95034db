import { PROJECT_CONFIG } from "../../config/project-config.ts";
import { listDiffering } from "../../git/checkpoint.ts";
import { signOff, watchForMessage } from "../../git/commit-message.ts";
import { isAncestor, resolveCommit } from "../../git/commits.ts";
import { findMove } from "../shared/position.ts";
import { setAside } from "../shared/set-aside.ts";
import { refuseCommittedLeak } from "../shared/withheld-work.ts";
import { commitWork } from "../shared/working-tree.ts";
import { moveHead, type PersistEnding, type PersistRun } from "./run.ts";

/** Why the loop may not commit now. It commits only on its own branch and on top of what it has seen. */
export async function findBranchProblem({ state, repo, resumedAt }: PersistRun): Promise<PersistEnding | undefined> {
  // The commits that were there when an attempt was resumed count as part of it.
  const isResumed = resumedAt !== undefined && (await isAncestor(repo, state.head.id, resumedAt));
  const move = await findMove(repo, { branch: state.branch, head: isResumed ? resumedAt : state.head.id });
  return move === undefined ? undefined : askForRepair(move);
}

/** Commits the working tree, and moves the run's head there. Returns why it could not, if so; the work then stays. */
export async function keepWork(run: PersistRun, message: string): Promise<string | undefined> {
  const { state, repo, host } = run;
  await refuseCommittedLeak(repo, { head: state.head.id, branch: state.branch }, host);
  await restoreFrozenFiles(run);
  const refusal = await commitWork(repo, state.options.signoff ? await signOff(repo, message) : message, host);
  if (refusal !== undefined) return `The commit was refused. The work is still in the tree.\n${refusal}`;
  moveHead(state, await resolveCommit(repo, "HEAD", "HEAD"));
  return undefined;
}

/** Commits changes that belong to no attempt. If that cannot be done, it returns the ending that asks the user. */
export async function commitLeftovers(
  run: PersistRun,
  message = "chore: commit what hooks and checks left in the tree",
): Promise<PersistEnding | undefined> {
  const problem = await findBranchProblem(run);
  if (problem) return problem;
  const hasMessage = watchForMessage(run.repo);
  const refusal = await keepWork(run, message);
  if (!refusal) return undefined;
  return hasMessage() ? askAboutMessage(refusal) : askForRepair(refusal);
}

export function askAboutMessage(refusal: string): PersistEnding {
  return { ...askForRepair(refusal), cause: "commit-message" };
}

export function askForRepair(problem: string): PersistEnding {
  return { kind: "repository", details: [problem] };
}

/** Undoes changes to the criteria document and the project's settings, both of which shape what verifiers judge. */
async function restoreFrozenFiles({ state, repo, host, listener }: PersistRun): Promise<void> {
  const frozen = [PROJECT_CONFIG, ...(state.source?.path ? [state.source.path] : [])];
  const only = await listDiffering(repo, state.head.id, frozen);
  const undone = only.length > 0 ? await setAside(repo, state.head.tree, { only }, host) : undefined;
  for (const file of undone?.paths ?? []) {
    listener.announce(`${file} is frozen, so a change to it was undone.`, "warning");
    state.jobs[0]?.objections.push(`The implementer changed ${file}, which is frozen. That change was undone.`);
  }
}
