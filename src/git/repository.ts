import path from "node:path";
import { unique } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { listFolder, readFileIfExists, statIfExists } from "../support/files.ts";
import type { Environment, Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";
import { askGit, git, gitEnvironment, tryGit } from "./runner.ts";

export interface Repo {
  /** The top of the working tree. */
  root: string;
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
  isShallow: boolean;
  /** The environment of every git call. GIT_OBJECT_DIRECTORY and its alternates, if set here, apply to all of them. */
  env: Environment;
  /** Cancels every git call. It is the host's, unless `withSignal` has replaced it. */
  signal?: AbortSignal;
}

type Origin = Pick<Host, "cwd" | "env"> & Pick<Repo, "signal">;

/** The repository that holds `folder`, or the working directory. */
export async function openRepository(host: Origin, folder = "."): Promise<Repo> {
  const found = await findRepository(host, folder);
  if ("root" in found) return found;
  throw new Refusal(`${quote(path.resolve(host.cwd, folder))} is not in a git working tree: ${found.problem}`, {
    hint: "Run the command inside a repository.",
  });
}

export async function findRepository(host: Origin, folder = "."): Promise<Repo | { problem: string }> {
  const place = { root: path.resolve(host.cwd, folder), env: gitEnvironment(host.env), signal: host.signal };
  if (!statIfExists(place.root)?.isDirectory()) return { problem: "there is no such folder" };
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository"];
  const { exitCode, stdout, stderr } = await tryGit(place, ["rev-parse", "--path-format=absolute", ...questions]);
  const [root, gitDir, commonDir, shallow] = stdout.toString().split("\n");
  if (exitCode !== 0 || !root || !gitDir || !commonDir) return { problem: stderr.replace(/^fatal: /, "") };
  return { ...place, root, gitDir, commonDir, isShallow: shallow === "true" };
}

/** The same repository, with other grounds to cancel its git calls. With none, they finish even after Ctrl-C. */
export function withSignal(repo: Repo, signal: AbortSignal | undefined): Repo {
  return { ...repo, signal };
}

/** The top folders of all working trees of the repository: this one, the main one and the linked ones. */
export function listWorkingTrees({ root, commonDir }: Repo): string[] {
  const main = path.basename(commonDir) === ".git" ? [commonDir] : [];
  const linked = listFolder(path.join(commonDir, "worktrees")).flatMap(({ parentPath, name }) => {
    const gitFile = readFileIfExists(path.join(parentPath, name, "gitdir"))
      ?.toString()
      .trim();
    return gitFile ? [path.resolve(parentPath, name, gitFile)] : [];
  });
  return unique([root, ...[...main, ...linked].map(path.dirname)]);
}

/** Undefined on a detached head. */
export async function currentBranch(repo: Repo): Promise<string | undefined> {
  return (await askGit(repo, ["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "");
}

export async function hasUncommittedChanges(repo: Repo): Promise<boolean> {
  return (await git(repo, ["status", "--porcelain", "--untracked-files=normal", "--no-renames"])) !== "";
}

export async function gitVersion(host: Origin): Promise<string> {
  const output = await git({ root: host.cwd, env: gitEnvironment(host.env) }, ["--version"]);
  return /\d+\.\d+(\.\d+)?/.exec(output)?.[0] ?? output;
}
