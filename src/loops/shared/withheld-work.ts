// What a loop that commits does about the files that it may not commit.

import path from "node:path";
import { type Repo, withSignal } from "../../git/repository.ts";
import type { WithheldFile } from "../../git/withheld/find-withheld.ts";
import { findWithheldInCommits } from "../../git/withheld/screen.ts";
import { describeWithheld, nameWithheld, withheldKey } from "../../git/withheld/wording.ts";
import { Refusal } from "../../support/errors.ts";
import { readFileIfExists, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";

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

/** Stops the loop if an implementer or a hook has committed such a file since the commit `since`, if there was one. */
export async function refuseCommittedLeak(repo: Repo | undefined, since: string | undefined): Promise<void> {
  const leak = await findCommittedLeak(repo, since);
  if (leak) throw leak;
}

/** It also works after Ctrl-C, because a later run would take such a commit for the user's own. */
export async function findCommittedLeak(
  repo: Repo | undefined,
  since: string | undefined,
): Promise<Refusal | undefined> {
  const files = repo ? await findWithheldInCommits(withSignal(repo, undefined), since) : [];
  if (files.length === 0) return undefined;
  const undo = since ? `git reset --soft ${since}` : "git update-ref -d HEAD";
  return new Refusal(
    `A commit made during the run exposes or holds a credential or an ignored file: ${nameWithheld(files)}.`,
    {
      hint: `No reviewer has got it. To take the commit back and keep the files: ${undo}`,
    },
  );
}
