// What a loop that commits does about the files that it may not commit.

import path from "node:path";
import { findCommit } from "../../git/commits.ts";
import { currentBranch, type Repo, withSignal } from "../../git/repository.ts";
import type { WithheldFile } from "../../git/withheld/find-withheld.ts";
import { findWithheldInCommits } from "../../git/withheld/in-commits.ts";
import { describeWithheld, nameWithheld, withheldKey } from "../../git/withheld/wording.ts";
import { Refusal } from "../../support/errors.ts";
import { readFileIfExists, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import type { Position } from "./position.ts";

// In the working tree's own git folder, because a run that a chat drives is a new process at every turn.
const NAMED_FILES = "spar-withheld";

/** Names each file once, for as long as it stays withheld. */
export function announceWithheld(repo: Repo, withheld: readonly WithheldFile[], { notify }: Host): void {
  const file = path.join(repo.gitDir, NAMED_FILES);
  const before = readFileIfExists(file)?.toString() ?? "";
  const named = new Set(before.split("\n"));
  for (const sentence of describeWithheld(withheld.filter((each) => !named.has(withheldKey(each))))) notify(sentence);
  const now = withheld.map(withheldKey).join("\n");
  if (now !== before) writeFileAtomic(file, now);
}

/**
 * Stops the loop if an implementer or a hook has committed such a file since `start`.
 * If the working tree has left the branch of `start`, the commits up to `tip` are checked, or to HEAD if there is none.
 */
export async function refuseCommittedLeak(
  repo: Repo | undefined,
  start: Position,
  host: Host,
  tip?: string,
): Promise<void> {
  const leak = await findCommittedLeak(repo, start, tip);
  if (!leak) return;
  if (!host.signal.aborted) throw leak;
  // Ctrl-C keeps its own exit code.
  host.notify(`${leak.message} ${leak.hint}`);
  host.signal.throwIfAborted();
}

/** It also works after Ctrl-C, because a later run would take such a commit for the user's own. */
export async function findCommittedLeak(
  cancellable: Repo | undefined,
  { head, branch }: Position,
  tip?: string,
): Promise<Refusal | undefined> {
  if (!cancellable) return undefined;
  const repo = withSignal(cancellable, undefined);
  const isAway = branch !== (await currentBranch(repo));
  const files = await findWithheldInCommits(
    repo,
    head,
    isAway && tip && (await findCommit(repo, tip)) ? tip : undefined,
  );
  if (files.length === 0) return undefined;
  // On another branch, the command would take that branch's own commits off it.
  const remedy = isAway
    ? `The working tree has left ${branch ?? "the run's branch"}. To find the commit: git log --all -- FILE`
    : `To take the commit back and keep the files: ${head ? `git reset --soft ${head}` : "git update-ref -d HEAD"}`;
  return new Refusal(
    `A commit made during the run exposes or holds a credential or an ignored file: ${nameWithheld(files)}.`,
    { hint: `No reviewer has got it. ${remedy}` },
  );
}
