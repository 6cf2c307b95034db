import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { findCommit } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { findRepository, openRepository } from "../git/repository.ts";
import { isRoundFolder, readRound } from "../ledger/read-round.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { ignoreUserError } from "../support/errors.ts";
import { resolveSymlinks } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { restoreSeriesAt } from "./follow/restore-series.ts";
import { loadRound, refuseReplaced, refuseRound } from "./load-round.ts";
import { locateSeries, placeOfSeries } from "./locate-series.ts";

/** The round that a word names: by its path, by its path in the records folder, or by its name in the usual series. */
export async function findRoundFolder(
  word: string,
  host: Host,
  repo: Repo | undefined,
  locate = locateSeries,
): Promise<string | undefined> {
  const beneath = (parent: string) => [resolveSymlinks(path.resolve(parent, word))].find(isRoundFolder);
  const direct = beneath(host.cwd);
  if (direct || !repo) return direct;
  const usual = await locate(repo, undefined, host, {}).catch(ignoreUserError);
  // Locating a series brings back its rounds, as after `git clean`.
  const named = word.includes("/") && (await locate(repo, path.dirname(word), host).catch(ignoreUserError));
  const inNamed = named && [path.join(named.path, path.basename(word))].find(isRoundFolder);
  return (inNamed || beneath(recordsFolderOf(repo.root))) ?? (usual && beneath(usual.path));
}

/** Like `findRoundFolder`, but it reads the round, and refuses a word that names none. */
export async function locateRound(word: string, host: Host, series?: string): Promise<RecordedRound> {
  const here = await findRepository(host);
  const repo = "root" in here ? here : undefined;
  const find = async (locate: typeof locateSeries) => {
    const name = series === undefined ? word : path.resolve((await locate(repo, series, host)).path, word);
    return findRoundFolder(name, host, repo, locate);
  };
  // The user means the round that has the name now, before anything is brought back.
  const seen = await find(placeOfSeries);
  const before = seen === undefined ? undefined : readRound(seen);
  const folder = (await find(locateSeries)) ?? refuseRound(word);
  // A line that is added to a stale copy would be merged in before older ones, and the last line counts.
  await restoreSeriesAt(path.dirname(folder), host);
  const recorded = loadRound(folder);
  if (before?.kind === "recorded") refuseReplaced(before.recorded, recorded);
  return recorded;
}

/** The repository that a round is about, or else that of the working directory. */
export async function repositoryOf(recorded: RecordedRound, host: Host): Promise<Repo> {
  return (await findRepositoryOf(recorded, host)) ?? openRepository(host);
}

/** It tries the working directory first. A pulled or collected round names no repository, but may lie in one. */
export async function findRepositoryOf({ round, folder }: RecordedRound, host: Host): Promise<Repo | undefined> {
  for (const place of [host.cwd, path.isAbsolute(round.repo) ? round.repo : folder]) {
    const repo = await findRepository(host, place);
    if ("root" in repo && (repo.root === round.repo || (await findCommit(repo, round.base)))) return repo;
  }
  return undefined;
}
