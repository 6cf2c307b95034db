import path from "node:path";
import { statIfExists } from "../support/files.ts";
import type { Repo } from "./repository.ts";
import { git } from "./runner.ts";

/** The message with the line that `git commit --signoff` adds. */
export async function signOff(repo: Repo, message: string): Promise<string> {
  const committer = (await git(repo, ["var", "GIT_COMMITTER_IDENT"])).replace(/>[^>]*$/, ">");
  return `${message.trimEnd()}\n\nSigned-off-by: ${committer}\n`;
}

/**
 * Returns a function that tells whether git has since come as far as a commit's message. It writes that down only
 * once the pre-commit hook has accepted the files, so a later refusal is about the message or the signature.
 */
export function watchForMessage(repo: Repo): () => boolean {
  const writtenAt = () => statIfExists(path.join(repo.gitDir, "COMMIT_EDITMSG"))?.mtimeMs;
  const before = writtenAt();
  return () => writtenAt() !== before;
}
