import path from "node:path";
import { listFolder } from "../support/files.ts";
import { FETCH_NOTHING_ELSE } from "./remote.ts";
import type { Repo } from "./repository.ts";
import { askGit, git, gitFailure, tryGit } from "./runner.ts";

/** Gets the content that a partial clone lacks for these trees in one fetch. Left alone, git makes one for each file. */
export async function fetchMissingBlobs(repo: Repo, treeishes: readonly string[]): Promise<void> {
  if (!isPartialClone(repo)) return;
  const trees = treeishes.map((treeish) => `${treeish}^{tree}`);
  const objects = await git(repo, ["rev-list", "--objects", "--no-object-names", "--missing=print", ...trees, "--"]);
  const missing = objects.split("\n").flatMap((line) => (line.startsWith("?") ? `${line.slice(1)}\n` : []));
  if (missing.length === 0) return;
  // Without negotiation, because the remote would take a commit that the clone has for proof that it has the content.
  const fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--filter=blob:none", "--stdin"];
  let failure: Error | undefined;
  for (const remote of await listPromisors(repo)) {
    const result = await tryGit(repo, [...fetch, ...FETCH_NOTHING_ELSE, "--", remote], { input: missing.join("") });
    if (result.exitCode === 0) return;
    failure ??= gitFailure(fetch, result);
  }
  if (failure) throw failure;
}

/** Told from the files, so that a full clone starts no process for it. */
function isPartialClone({ commonDir }: Repo): boolean {
  return listFolder(path.join(commonDir, "objects/pack")).some(({ name }) => name.endsWith(".promisor"));
}

/** The remotes that have promised the missing content. */
async function listPromisors(repo: Repo): Promise<string[]> {
  const settings = await askGit(repo, ["config", "--type=bool", "--get-regexp", "^remote\\..*\\.promisor$"]);
  return settings?.match(/(?<=^remote\.).*(?=\.promisor true$)/gm) ?? [];
}
