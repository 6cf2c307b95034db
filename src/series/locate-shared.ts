import fs from "node:fs";
import path from "node:path";
import { RECORDS_FOLDER, recordsFolderOf } from "../config/records-folder.ts";
import { findCommit } from "../git/commits.ts";
import { isValidRef, listBranchesAt } from "../git/refs.ts";
import { listRemoteRefs } from "../git/remote.ts";
import { currentBranch, type Repo } from "../git/repository.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import { SCRATCH_SERIES, seriesNameOf } from "../ledger/series-name.ts";
import { Refusal } from "../support/errors.ts";
import { isInside, listFolder, resolveSymlinks } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";
import { isRoundFolder, locateSeries } from "./locate.ts";

const REF_PREFIX = "refs/spar/";
const BRANCH_PREFIX = "refs/heads/";

/** What tells the series if none is named. */
interface Clues {
  /** The revision whose branch gives the name. */
  head?: string;
  /** Asked which series it has, if several branches are at the head. */
  remote?: string;
}

/** Like `locateSeries`, for CI: there the series is named before its folder exists, and the head is detached. */
export async function locateSharedSeries(
  repo: Repo,
  given: string | undefined,
  host: Host,
  clues: Clues = {},
): Promise<RecordPath> {
  const folder =
    given === undefined
      ? path.join(recordsFolderOf(repo.root), await inferName(repo, clues))
      : folderNamedBy(given, recordsFolderOf(repo.root), host);
  if (isRoundFolder(folder))
    throw new Refusal(`${folder} is a round, not a series.`, { hint: "Name the folder that holds it." });
  if (isInside(folder, repo.root))
    throw new Refusal(`${folder} holds the repository, so it cannot be a series.`, { hint: "Name the branch." });
  return locateSeries(repo, folder, host);
}

export async function sharedRefOf(repo: Repo, series: RecordPath): Promise<string> {
  const name = path.basename(series.path);
  if (name === SCRATCH_SERIES)
    throw new Refusal("Reviews of uncommitted work are not shared.", { hint: "Commit it, then run: spar run" });
  if (await isValidRef(repo, REF_PREFIX + name)) return REF_PREFIX + name;
  throw new Refusal(`The series' name ${quote(name)} cannot be part of a git ref.`, {
    hint: "Rename its folder to something that could name a branch.",
  });
}

/** A branch may well be called "docs" or "test", so a folder of that name does not make the word a path. */
function folderNamedBy(given: string, recordsFolder: string, host: Host): string {
  if (given === "" || given === BRANCH_PREFIX)
    throw new Refusal("The series' name is empty.", { hint: "Name the branch, or leave it out." });
  if (given.startsWith(BRANCH_PREFIX)) return path.join(recordsFolder, seriesNameOf(given.slice(BRANCH_PREFIX.length)));
  const direct = resolveSymlinks(path.resolve(host.cwd, given));
  // No branch starts with a dot or a slash.
  const isPath = /^[./]/.test(given) || isInside(recordsFolder, direct) || isRoundFolder(direct);
  if (isPath || holdsRounds(direct)) return direct;
  const asWritten = path.join(recordsFolder, given);
  return !given.includes("/") && fs.existsSync(asWritten) ? asWritten : path.join(recordsFolder, seriesNameOf(given));
}

function holdsRounds(folder: string): boolean {
  return listFolder(folder).some(({ name }) => isRoundFolder(path.join(folder, name)));
}

/** The current branch, else the one at the head, else the one series of this clone. Records settle a tie. */
async function inferName(repo: Repo, { head = "HEAD", remote }: Clues): Promise<string> {
  const branch = await currentBranch(repo);
  if (branch && head === "HEAD") return seriesNameOf(branch);
  const commit = await findCommit(repo, head);
  const atHead = commit ? (await listBranchesAt(repo, commit.id)).map(seriesNameOf) : [];
  const theOne = (names: readonly string[]) => {
    const fitting = names.filter((name) => atHead.length === 0 || atHead.includes(name));
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  const name =
    theOne(atHead) ??
    theOne(branch ? [seriesNameOf(branch)] : []) ??
    theOne(listSeries(recordsFolderOf(repo.root))) ??
    theOne(remote !== undefined && atHead.length > 0 ? await listRemoteRefs(repo, remote, REF_PREFIX) : []);
  if (name !== undefined) return name;
  throw new Refusal(`No single branch is at ${quote(head)}, so there is none to name the series after.`, {
    hint: `Name the branch or its folder, such as ${RECORDS_FOLDER}/my-change (for verify and collect: --series).`,
  });
}

function listSeries(recordsFolder: string): string[] {
  const names = listFolder(recordsFolder).map(({ name }) => name);
  return names.filter((name) => name !== SCRATCH_SERIES && holdsRounds(path.join(recordsFolder, name)));
}
