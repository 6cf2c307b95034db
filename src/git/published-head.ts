import { findCommit } from "./commits.ts";
import { findDefaultRemote } from "./remote.ts";
import type { Repo } from "./repository.ts";
import { git, tryGit } from "./runner.ts";

/** HEAD and the default remote's URL, which may hold a password. Undefined unless a branch of that remote has HEAD. */
export async function findPublishedHead(repo: Repo): Promise<{ url: string; commit: string } | undefined> {
  const [head, remote] = await Promise.all([findCommit(repo, "HEAD"), findDefaultRemote(repo)]);
  if (!head) return undefined;
  const [branches, url] = await Promise.all([
    git(repo, ["for-each-ref", "--count=1", `--contains=${head.id}`, `refs/remotes/${remote}/`]),
    tryGit(repo, ["remote", "get-url", "--", remote]),
  ]);
  return branches && url.exitCode === 0 ? { url: url.stdout.toString().trim(), commit: head.id } : undefined;
}
