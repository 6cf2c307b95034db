import { unique } from "../support/collections.ts";
import type { Repo } from "./repository.ts";
import { askGit, git, tryGit } from "./runner.ts";

// Every `ref` here is a full name, which starts with "refs/" and so cannot be taken for an option.

export async function isValidRef(repo: Repo, ref: string): Promise<boolean> {
  return (await askGit(repo, ["check-ref-format", ref])) !== undefined;
}

/** rev-parse would also take a tag or a branch of this name, which anyone who may push can create. */
export async function readRef(repo: Repo, ref: string): Promise<string | undefined> {
  const lines = (await git(repo, ["for-each-ref", "--format=%(objectname)\t%(refname)", ref])).split("\n");
  return findRefIn(lines, ref);
}

/** The id that each ref under `prefix` points to, by the ref's full name. */
export async function listTips(repo: Repo, prefix: string): Promise<Map<string, string>> {
  return tipsIn((await git(repo, ["for-each-ref", "--format=%(objectname)\t%(refname)", prefix])).split("\n"), prefix);
}

export function tipsIn(lines: readonly string[], prefix: string): Map<string, string> {
  const pairs = lines.map((line) => line.split("\t"));
  // A remote lists a tag a second time, with what it points to.
  return new Map(
    pairs.flatMap(([id = "", ref = ""]) => (ref.startsWith(prefix) && !ref.endsWith("^{}") ? [[ref, id]] : [])),
  );
}

/** Each line is an id, a tab and a name. git's patterns also match longer names. */
export function findRefIn(lines: readonly string[], ref: string): string | undefined {
  return lines.map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0];
}

/** The short name of the local or remote branch that a revision names, if it names one. */
export async function findBranchNamed(repo: Repo, revision: string): Promise<string | undefined> {
  const { stdout } = await tryGit(repo, [
    "rev-parse",
    "--verify",
    "--symbolic-full-name",
    "--end-of-options",
    revision,
  ]);
  return /^refs\/(?:heads|remotes)\/(.+)/.exec(stdout.toString())?.[1];
}

export async function updateRef(repo: Repo, ref: string, commit: string): Promise<void> {
  await git(repo, ["update-ref", "--no-deref", ref, commit]);
}

/** The local and remote branches, without the remote's name. With `commit`, only those whose tip it is. */
export async function listBranches(repo: Repo, commit?: string): Promise<string[]> {
  const args = [
    "for-each-ref",
    "--format=%(refname)",
    ...(commit ? [`--points-at=${commit}`] : []),
    "refs/heads",
    "refs/remotes",
  ];
  const names = (await git(repo, args)).split("\n").map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""));
  return unique(names).filter((name) => name !== "" && name !== "HEAD");
}
