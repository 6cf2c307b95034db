import fs from "node:fs";
import path from "node:path";
import { RECORDS_FOLDER, recordsFolderOf } from "../config/records-folder.ts";
import { listBranches } from "../git/refs.ts";
import type { Repo } from "../git/repository.ts";
import { currentBranch, findRepository, openRepository } from "../git/repository.ts";
import { holdsRounds, isRoundFolder } from "../ledger/read-round.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import { recordPathOf } from "../ledger/record-path.ts";
import { seriesNameOf } from "../ledger/series-name.ts";
import { Refusal } from "../support/errors.ts";
import { isInside, resolveSymlinks, statIfExists } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { followWork } from "./follow/follow-work.ts";
import { inCurrentFolder } from "./follow/former-folders.ts";
import type { SeriesClues } from "./infer-series.ts";
import { inferSeriesName } from "./infer-series.ts";

const BRANCH_PREFIX = "refs/heads/";

/**
 * The series that a word names, for every command. It need not exist yet, and what has strayed of it is brought back.
 * With no word it is the current branch's, or with `clues` that of the branch at a detached head.
 */
export async function locateSeries(
  repo: Repo | undefined,
  word: string | undefined,
  host: Host,
  clues?: SeriesClues,
): Promise<RecordPath> {
  const place = await placeOfSeries(repo, word, host, clues);
  await followWork(repo, place, host);
  return place;
}

/** Like `locateSeries`, but it brings nothing back. Outside a repository, every word is a path. */
export async function placeOfSeries(
  repo: Repo | undefined,
  word: string | undefined,
  host: Host,
  clues?: SeriesClues,
): Promise<RecordPath> {
  if (!repo) return seriesAt(resolveSymlinks(path.resolve(host.cwd, word ?? "")));
  const recordsFolder = recordsFolderOf(repo.root);
  const folder = resolveSymlinks(
    word === undefined
      ? path.join(recordsFolder, await (clues ? inferSeriesName(repo, clues) : branchSeriesName(repo)))
      : await folderNamedBy(word, repo, host, clues !== undefined),
  );
  if (isInside(folder, repo.root) && !holdsRounds(folder))
    throw new Refusal(`${folder} holds the repository, so it cannot be a series.`, { hint: "Name the branch." });
  return recordPathOf(repo, seriesAt(inCurrentFolder(repo, folder)).path);
}

/** For commands that need no git: a series that is named by its path can be reached from outside any repository. */
export async function locateSeriesAnywhere(word: string | undefined, host: Host): Promise<RecordPath> {
  const repo = await (word === undefined ? openRepository(host) : findRepository(host));
  return locateSeries("root" in repo ? repo : undefined, word, host);
}

function seriesAt(folder: string): RecordPath {
  const problem = isRoundFolder(folder) ? "a round" : statIfExists(folder)?.isDirectory() === false && "a file";
  if (!problem) return { path: folder, kind: "folder" };
  throw new Refusal(`${folder} is ${problem}, not a series.`, { hint: "Name the folder that holds the rounds." });
}

async function branchSeriesName(repo: Repo): Promise<string> {
  const branch = await currentBranch(repo);
  if (branch) return seriesNameOf(branch);
  throw new Refusal("HEAD is detached, so there is no branch to name the series after.", {
    hint: "Switch to a branch, or name the series, such as docs/reviews/my-change (for spar run: --series).",
  });
}

/** A word is a branch's name unless it can only be a path. A branch may well be called "docs" or "test". */
async function folderNamedBy(word: string, repo: Repo, host: Host, mayBeUnfetched: boolean): Promise<string> {
  const recordsFolder = recordsFolderOf(repo.root);
  const branch = word.startsWith(BRANCH_PREFIX) ? word.slice(BRANCH_PREFIX.length) : word;
  if (branch === "") throw new Refusal("The series' name is empty.", { hint: "Name the branch, or leave it out." });
  const ofBranch = path.join(recordsFolder, seriesNameOf(branch));
  if (branch !== word) return ofBranch;
  const direct = resolveSymlinks(path.resolve(host.cwd, word));
  // No branch starts with a dot or a slash, or ends with a slash.
  if (/^[./]|\/$/.test(word) || isInside(recordsFolder, direct) || isRoundFolder(direct) || holdsRounds(direct))
    return direct;
  const fromTop = [RECORDS_FOLDER, path.relative(repo.root, recordsFolder)];
  if (fromTop.some((name) => word.startsWith(`${name}/`))) return path.join(repo.root, word);
  if (!word.includes("/")) return [path.join(recordsFolder, word)].find(fs.existsSync) ?? ofBranch;
  // "tmp/review" is a new folder unless something says that it is a branch. In CI the branch need not be fetched.
  return mayBeUnfetched || fs.existsSync(ofBranch) || (await listBranches(repo)).includes(word) ? ofBranch : direct;
}
