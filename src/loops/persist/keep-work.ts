import path from "node:path";
import { PROJECT_CONFIG } from "../../config/project-config.ts";
import { operationInProgress } from "../../git/activity.ts";
import { makeCheckpoint, restorePaths } from "../../git/checkpoint.ts";
import { isAncestor, resolveCommit } from "../../git/commits.ts";
import { currentBranch } from "../../git/repository.ts";
import { redactSecrets } from "../../reviewers/environment.ts";
import { makePrivateFolder, readFileIfExists, statIfExists, writeFileAtomic } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import { shellLine } from "../../support/safe-text.ts";
import { shortId } from "../../support/wording.ts";
import { moveHead, type PersistEnding, type PersistRun } from "./run.ts";

/** The message of a commit that holds no attempt. */
export const LEFTOVERS = "chore: commit what hooks and checks left in the tree";

const MAX_HOOK_OUTPUT = 8000;

/** The loop commits only on its own branch, on top of what it has seen, and never repairs history by itself. */
export async function findBranchProblem({
  state: { branch, head },
  repo,
}: PersistRun): Promise<PersistEnding | undefined> {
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
  await restoreFrozenFiles(run);
  const checkpoint = await makeCheckpoint(repo, message);
  // Ctrl-C reaches git and its hooks too, and that is no objection to the work.
  host.signal.throwIfAborted();
  if (checkpoint.kind === "rejected") {
    const output = redactSecrets(checkpoint.output, host.env).slice(-MAX_HOOK_OUTPUT);
    return `The commit was refused. The work is still in the tree.\n${output}`;
  }
  moveHead(state, await resolveCommit(repo, "HEAD", "HEAD"));
  return undefined;
}

export function askForRepair(problem: string): PersistEnding {
  return { kind: "repository", details: [problem] };
}

/** Verifiers get the frozen criteria anyway, but they read head/ too, and the project's settings shape their round. */
async function restoreFrozenFiles({ state, repo, store, listener }: PersistRun): Promise<void> {
  const frozen = [PROJECT_CONFIG, ...(state.source?.path ? [state.source.path] : [])];
  const contents = new Map(frozen.map((file) => [file, readIfRegular(path.join(repo.root, file))]));
  for (const file of await restorePaths(repo, state.head.id, frozen)) {
    // The edit may have been the user's, made while the run was at work or stopped.
    const content = contents.get(file);
    const whereabouts = content ? ` A copy is in ${keepCopy(store, file, content)}` : "";
    listener.announce(`${file} is frozen, so a change to it was undone.${whereabouts}`, "warning");
    state.jobs[0]?.objections.push(`The implementer changed ${file}, which is frozen. That change was undone.`);
  }
}

function readIfRegular(file: string): Buffer | undefined {
  return statIfExists(file)?.isFile() ? readFileIfExists(file) : undefined;
}

function keepCopy(store: string, file: string, content: Buffer): string {
  const copy = path.join(store, "undone", `${sha256(content).slice(0, 8)}-${path.basename(file)}`);
  makePrivateFolder(path.dirname(copy));
  writeFileAtomic(copy, content);
  return copy;
}
