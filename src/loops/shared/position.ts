import { operationInProgress } from "../../git/activity.ts";
import { findCommit, isAncestor } from "../../git/commits.ts";
import { listHeadMoves } from "../../git/head-log.ts";
import { currentBranch, type Repo } from "../../git/repository.ts";
import { IMPLEMENTER_ACTION } from "../../reviewers/environment.ts";
import { shellLine } from "../../support/safe-text.ts";
import { shortId } from "../../support/wording.ts";

/** Where a working tree stands. There may be no commit, or no branch. */
export interface Position {
  head?: string;
  branch?: string;
}

export async function readPosition(repo: Repo): Promise<Position> {
  const [commit, branch] = await Promise.all([findCommit(repo, "HEAD"), currentBranch(repo)]);
  return { head: commit?.id, branch };
}

/** Why a loop that left the working tree at `expected` may not go on in it. Its implementer's commits are no reason. */
export async function findMove(repo: Repo, expected: Position): Promise<string | undefined> {
  const operation = operationInProgress(repo);
  if (operation) return `A ${operation} is in progress. Finish or abort it; "git status" says how.`;
  const { head, branch } = await readPosition(repo);
  if (branch !== expected.branch) {
    const back = shellLine([
      "git",
      "switch",
      ...(expected.branch ? [expected.branch] : ["--detach", `${expected.head}`]),
    ]);
    return `The working tree has left the branch. Go back: ${back}`;
  }
  if (head === expected.head) return undefined;
  if (expected.head && !(head && (await isAncestor(repo, expected.head, head)))) {
    const remedy = `To get it back and keep the files: git reset --soft ${expected.head}`;
    return `History was rewritten, and ${shortId(expected.head)} is no longer on the branch. ${remedy}`;
  }
  if (await isMovedByImplementer(repo, expected.head)) return undefined;
  return `HEAD has moved to ${shortId(head ?? "")}, a commit that the run did not make. With --isolate you can work beside a run.`;
}

/** It goes by the mark that the loop gives its implementer. A chat has none, and without reflogs none is recorded. */
async function isMovedByImplementer(repo: Repo, from: string | undefined): Promise<boolean> {
  const moves = await listHeadMoves(repo);
  const count = from === undefined ? moves.length : moves.findIndex(({ to }) => to === from);
  return count > 0 && moves.slice(0, count).every(({ action }) => action.startsWith(IMPLEMENTER_ACTION));
}
