// What a loop that commits does about the files that it may not commit.

import path from "node:path";
import type { Repo } from "../../git/repository.ts";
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

/** Stops the loop if an implementer or a hook has committed such a file since the commit `since`. */
export async function refuseCommittedLeak(repo: Repo | undefined, since: string | undefined): Promise<void> {
  const files = repo && since ? await findWithheldInCommits(repo, since) : [];
  if (files.length === 0) return;
  throw new Refusal(`A commit made during the run holds a credential or an ignored file: ${nameWithheld(files)}.`, {
    hint: `No reviewer has got it. To take the commit back and keep the files: git reset --soft ${since}`,
  });
}
