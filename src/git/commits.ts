import { unique } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";
import type { Range } from "./diff.ts";
import type { Repo } from "./repository.ts";
import { askGit, git, tryGit } from "./runner.ts";

export const UNSHALLOW =
  "This clone is shallow. Run: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'";

export interface Commit {
  id: string;
  tree: string;
}

/** `what` names the argument in the refusal, such as `--base`. */
export async function resolveCommit(repo: Repo, revision: string, what: string, hint?: string): Promise<Commit> {
  const commit = await findCommit(repo, revision);
  if (commit) return commit;
  if (revision === "HEAD") throw new Refusal("This branch has no commit yet.", { hint: "Commit your work first." });
  throw new Refusal(`${what} ${quote(revision)} is not a commit of this repository.`, {
    hint: hint ?? (repo.isShallow ? UNSHALLOW : "Check its spelling, or run: git fetch"),
  });
}

export async function findCommit(repo: Repo, revision: string): Promise<Commit | undefined> {
  return (await findCommits(repo, [revision])).get(revision);
}

/** The revisions that name a commit. They reach git on stdin, so none can be taken for an option. */
export async function findCommits(repo: Repo, revisions: readonly string[]): Promise<Map<string, Commit>> {
  const asked = unique(revisions).filter((revision) => !/[\n\r\0]/.test(revision));
  const input = asked.map((revision) => `${revision}^{commit}\n${revision}^{tree}\n`).join("");
  // git exits early on some malformed revisions, such as an @{upstream} that does not exist. Those name no commit.
  const { stdout } = await tryGit(repo, ["cat-file", "--batch-check=%(objectname)"], { input });
  const answers = stdout.toString().split("\n");
  const commits = new Map<string, Commit>();
  asked.forEach((revision, index) => {
    const [id = "", tree = ""] = answers.slice(2 * index, 2 * index + 2);
    if ([id, tree].every((answer) => /^[0-9a-f]+$/.test(answer))) commits.set(revision, { id, tree });
  });
  return commits;
}

/** Both arguments are ids of commits that exist. A commit is its own ancestor. */
export async function isAncestor(repo: Repo, ancestor: string, descendant: string): Promise<boolean> {
  if (ancestor === descendant) return true;
  return (await askGit(repo, ["merge-base", "--is-ancestor", ancestor, descendant])) !== undefined;
}

/** Those of the commit ids that exist and are in the history of `head`. */
export async function commitsContainedIn(repo: Repo, head: string, ids: readonly string[]): Promise<Set<string>> {
  const existing = ids.length > 0 ? [...(await findCommits(repo, ids)).keys()] : [];
  if (existing.length === 0) return new Set();
  const outside = await git(repo, ["rev-list", "--stdin"], { input: `${[...existing, `^${head}`].join("\n")}\n` });
  const notContained = new Set(outside.split("\n"));
  return new Set(existing.filter((id) => !notContained.has(id)));
}

/** The newest commits that the head has and the base lacks. A base that is gone lacks them all. */
export async function listCommits(repo: Repo, { base, head }: Range, limit: number): Promise<string[]> {
  const output = await git(repo, ["rev-list", "--ignore-missing", `--max-count=${limit}`, head, `^${base}`, "--"]);
  return output.split("\n").filter(Boolean);
}

/** The commits of the head's own line that the base lacks, the newest first. A merge stands for all that it brought. */
export async function listSubjects(repo: Repo, { base, head }: Range): Promise<{ id: string; subject: string }[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H %s"];
  const output = await git(repo, ["rev-list", "--first-parent", "--ignore-missing", ...format, head, `^${base}`, "--"]);
  return [...output.matchAll(/^(\w+) ?(.*)$/gm)].map(([, id = "", subject = ""]) => ({ id, subject }));
}

export interface LineCommit extends Commit {
  parents: string[];
  subject: string;
}

/** The commits of the head's own line that the base lacks, the oldest first. */
export async function listFirstParents(repo: Repo, { base, head }: Range): Promise<LineCommit[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%T%x00%P%x00%s"];
  const output = await git(repo, ["rev-list", "--first-parent", "--reverse", ...format, head, `^${base}`, "--"]);
  return (output ? output.split("\n") : []).map((line) => {
    const [id = "", tree = "", parents = "", subject = ""] = line.split("\0");
    return { id, tree, parents: parents.split(" ").filter(Boolean), subject };
  });
}

/** The nearest commit that `head` shares with any of the others. */
export async function findMergeBase(repo: Repo, head: string, others: readonly string[]): Promise<string | undefined> {
  return askGit(repo, ["merge-base", head, ...others]);
}

/** After merges that cross there are several. The first is the one that `findMergeBase` gives. */
export async function listMergeBases(repo: Repo, head: string, other: string): Promise<string[]> {
  return (await askGit(repo, ["merge-base", "--all", head, other]))?.split("\n") ?? [];
}

/** Whether `descendant` is `ancestor` with plain commits on top. */
export async function followsWithoutMerge(repo: Repo, ancestor: string, descendant: string): Promise<boolean> {
  if (!(await isAncestor(repo, ancestor, descendant))) return false;
  return (await git(repo, ["rev-list", "--merges", "-1", descendant, `^${ancestor}`])) === "";
}

/** The merges on the way from `ancestor` to `descendant`, once for each parent that already has `ancestor`. */
export async function listMergesSince(repo: Repo, ancestor: string, descendant: string) {
  const commits = await listParents(repo, ["--ancestry-path", descendant, `^${ancestor}`]);
  const onTheWay = new Set([ancestor, ...commits.keys()]);
  return [...commits].flatMap(([merge, parents]) =>
    parents.length > 1 ? parents.filter((id) => onTheWay.has(id)).map((parent) => ({ merge, parent })) : [],
  );
}

/** The parents of each commit that `git rev-list` selects with these arguments, in its order. */
export async function listParents(repo: Repo, selection: readonly string[]): Promise<Map<string, string[]>> {
  const lines = (await git(repo, ["rev-list", "--parents", ...selection])).match(/.+/g) ?? [];
  return new Map(lines.map((line) => line.split(" ")).map(([id = "", ...parents]) => [id, parents]));
}

/** The messages of the commits after `base`, the oldest first, without those of merges. */
export async function readCommitMessages(repo: Repo, { base, head }: Range): Promise<string[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%B%x00"];
  const output = await git(repo, ["rev-list", "--reverse", "--no-merges", ...format, head, `^${base}`, "--"]);
  return output
    .split("\0")
    .map((message) => message.trim())
    .filter(Boolean);
}
