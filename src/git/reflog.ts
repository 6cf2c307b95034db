// Reflogs are read as files, because every command looks for renamed branches and a process would slow each down.

import path from "node:path";
import { unique } from "../support/collections.ts";
import { listFolder, readFileIfExists } from "../support/files.ts";
import { sha256 } from "../support/hash.ts";
import type { Repo } from "./repository.ts";

export interface BranchRename {
  from: string;
  /** The branch's name today, after any later rename. */
  to: string;
  /** Tells this rename from every other. */
  id: string;
  /** When the branch was made, in milliseconds. It is 0 if the work may be older, as that of a fetched branch is. */
  since: number;
  /** The end of the second in which it was renamed. */
  until: number;
}

/** The local branches that have a reflog. git deletes it with the branch, and moves it in a rename. */
export function listLoggedBranches(repo: Repo, prefix = ""): string[] {
  return listFolder(logOf(repo, prefix)).flatMap((entry) =>
    entry.isDirectory() ? listLoggedBranches(repo, `${prefix}${entry.name}/`) : [prefix + entry.name],
  );
}

export function listRenames(repo: Repo): BranchRename[] {
  return listLoggedBranches(repo).flatMap((to) => {
    // `git branch --copy` copies the log too, and the renames up to there were the original's.
    const log = read(logOf(repo, to)).split("\tBranch: copied ").at(-1) ?? "";
    const entries = [...log.matchAll(/^.* (\d+) \S+\tBranch: renamed refs\/heads\/(\S+) to .*$/gm)];
    const [, created = 0, start = ""] = /^.* (\d+) \S+\tbranch: Created from (\S+)/.exec(log) ?? [];
    const since = start.endsWith(`/${entries[0]?.[2]}`) ? 0 : Number(created) * 1000;
    return entries.map(([line, time, from = ""], index) => {
      // A branch can be renamed there, back and there again within one second.
      const repeats = entries.slice(0, index).filter(([earlier]) => earlier === line).length;
      return { from, to, id: sha256(`${line} ${repeats}`), since, until: (Number(time) + 1) * 1000 };
    });
  });
}

/** Every commit that the branch has pointed to. */
export function listPastTips(repo: Repo, branch: string): string[] {
  return captures(read(logOf(repo, branch)), /^\w+ (\w+) /gm);
}

/** The commits that were made on the branch by `git commit`. */
export function listOwnCommits(repo: Repo, branch: string): string[] {
  return captures(read(logOf(repo, branch)), /^\w+ (\w+) .*\tcommit\b/gm);
}

/** The commits that the branch was started at, reset to or fast-forwarded to, which it did not make itself. */
export function listBorrowedTips(repo: Repo, branch: string): string[] {
  return captures(read(logOf(repo, branch)), /^\w+ (\w+) .*\t(?:branch:|reset:|.*: Fast-forward)/gm);
}

/** The names that were checked out here or in the main working tree, and the one that the branch was made from. */
export function listEarlierNames(repo: Repo, branch: string): string[] {
  const log = `${readHeadLogs(repo)}\n${read(logOf(repo, branch))}`;
  return captures(log, /\t(?:checkout: moving|branch: Created) from (\S+)/g);
}

/** Where a branch stood when it was left, at or after a time in milliseconds. HEAD's log outlives the branch's own. */
export function listTipsLeftSince(repo: Repo, branch: string, since: number): string[] {
  return [...readHeadLogs(repo).matchAll(/^(\w+) .* (\d+) \S+\tcheckout: moving from (\S+)/gm)].flatMap(
    ([, tip = "", time, from]) => (from === branch && (Number(time) + 1) * 1000 > since ? tip : []),
  );
}

function readHeadLogs({ gitDir, commonDir }: Repo): string {
  return unique([gitDir, commonDir])
    .map((dir) => read(path.join(dir, "logs/HEAD")))
    .join("\n");
}

function logOf({ commonDir }: Repo, branch: string): string {
  return path.join(commonDir, "logs/refs/heads", branch);
}

function read(file: string): string {
  return readFileIfExists(file)?.toString() ?? "";
}

function captures(text: string, pattern: RegExp): string[] {
  return unique([...text.matchAll(pattern)].map(([, capture = ""]) => capture));
}
