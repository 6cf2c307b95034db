import path from "node:path";
import { PROJECT_CONFIG } from "../../config/project-config.ts";
import { operationInProgress } from "../../git/activity.ts";
import { restorePaths } from "../../git/checkpoint.ts";
import { signOff, watchForMessage } from "../../git/commit-message.ts";
import { isAncestor, resolveCommit } from "../../git/commits.ts";
import { currentBranch } from "../../git/repository.ts";
import { shellLine } from "../../support/safe-text.ts";
import { shortId } from "../../support/wording.ts";
import { keepCopy, readRegularFile } from "../shared/files.ts";
import { refuseCommittedLeak } from "../shared/withheld-work.ts";
import { commitWork } from "../shared/working-tree.ts";
import { moveHead, type PersistEnding, type PersistRun } from "./run.ts";

/** Why the loop may not commit now. It commits only on its own branch and on top of what it has seen. */
export async function findBranchProblem({ state, repo }: PersistRun): Promise<PersistEnding | undefined> {
  const { branch, head } = state;
  const operation = operationInProgress(repo);
  if (operation) return askForRepair(`A ${operation} is in progress. Finish or abort it; "git status" says how.`);
  const [current, tip] = await Promise.all([currentBranch(repo), resolveCommit(repo, "HEAD", "HEAD")]);
  if (current !== branch)
    return askForRepair(`The working tree has left the branch. Go back: ${shellLine(["git", "switch", branch])}`);
  if (await isAncestor(repo, head.id, tip.id)) return undefined;
  const remedy = `To get it back and keep the files: git reset --soft ${head.id}`;
  return askForRepair(`History was rewritten, and ${shortId(head.id)} is no longer on the branch. ${remedy}`);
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
async function restoreFrozenFiles({ state, repo, store, listener }: PersistRun): Promise<void> {
  const frozen = [PROJECT_CONFIG, ...(state.source?.path ? [state.source.path] : [])];
  const contents = new Map(frozen.map((file) => [file, readRegularFile(path.join(repo.root, file))]));
  for (const file of await restorePaths(repo, state.head.id, frozen)) {
    // Keeps a copy, because the edit may have been the user's.
    const content = contents.get(file);
    const whereabouts = content ? ` A copy is in ${keepCopy(path.join(store, "undone"), file, content)}` : "";
    listener.announce(`${file} is frozen, so a change to it was undone.${whereabouts}`, "warning");
    state.jobs[0]?.objections.push(`The implementer changed ${file}, which is frozen. That change was undone.`);
  }
}
