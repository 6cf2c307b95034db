import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { ROUND_FILES } from "../formats/round-files.ts";
import { findCommit } from "../git/commits.ts";
import { currentBranch, findRepository, openRepository, type Repo } from "../git/repository.ts";
import { readRound } from "../ledger/read-round.ts";
import { refuseDamage } from "../ledger/read-series.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { seriesNameOf } from "../ledger/series-name.ts";
import { Refusal } from "../support/errors.ts";
import { isInside, resolveSymlinks, statIfExists } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";

/** The folder that was given, or the current branch's series. It need not exist yet. */
export async function locateSeries(repo: Repo, given: string | undefined, host: Host): Promise<RecordPath> {
  const recordsFolder = recordsFolderOf(repo.root);
  const named =
    given === undefined
      ? path.join(recordsFolder, await branchSeriesName(repo))
      : findNamed(given, recordsFolder, host);
  const folder = resolveSymlinks(named);
  if (statIfExists(folder)?.isDirectory() === false) {
    throw new Refusal(`${folder} is a file, and a series is a folder.`, {
      hint: "Name the folder that holds the rounds.",
    });
  }
  return { path: folder, kind: "folder", recordsFolder: isInside(recordsFolder, folder) ? recordsFolder : undefined };
}

/** For commands that need no git: a series that is named by its path can be reached from outside any repository. */
export async function locateSeriesAnywhere(given: string | undefined, host: Host): Promise<RecordPath> {
  const repo = await (given === undefined ? openRepository(host) : findRepository(host));
  if ("root" in repo) return locateSeries(repo, given, host);
  return { path: resolveSymlinks(path.resolve(host.cwd, given ?? "")), kind: "folder" };
}

export function isRoundFolder(folder: string): boolean {
  return [ROUND_FILES.round, ROUND_FILES.packet, ROUND_FILES.findings].some((name) =>
    fs.existsSync(path.join(folder, name)),
  );
}

/** A bare name means that round of the current branch's series, unless such a path exists. */
export async function locateRound(given: string, host: Host, repoFolder?: string): Promise<string> {
  const direct = resolveSymlinks(path.resolve(host.cwd, given));
  if (given.includes("/") || fs.existsSync(direct)) return direct;
  const series = await locateSeries(await openRepository(host, repoFolder), undefined, host);
  return path.join(series.path, given);
}

export function loadRound(folder: string): RecordedRound {
  const reading = readRound(folder);
  if (reading.kind === "recorded") return reading.recorded;
  if (reading.kind === "damaged") refuseDamage(reading.damage);
  throw new Refusal(`${quote(folder)} is not a recorded round.`, {
    hint: '"spar status" lists the rounds of this branch.',
  });
}

/** The repository of the working directory, unless only the one that the round names has its commits. */
export async function repositoryOf({ round }: RecordedRound, host: Host): Promise<Repo> {
  const here = await findRepository(host);
  if ("root" in here && (here.root === round.repo || (await findCommit(here, round.base)))) return here;
  const there = path.isAbsolute(round.repo) ? await findRepository(host, round.repo) : here;
  return "root" in there ? there : openRepository(host);
}

async function branchSeriesName(repo: Repo): Promise<string> {
  const branch = await currentBranch(repo);
  if (branch) return seriesNameOf(branch);
  throw new Refusal("HEAD is detached, so there is no branch to name the series after.", {
    hint: "Switch to a branch, or name the series, such as docs/reviews/my-change (for spar run: --series).",
  });
}

function findNamed(given: string, recordsFolder: string, host: Host): string {
  const direct = path.resolve(host.cwd, given);
  const byName = [given, seriesNameOf(given)].map((name) => path.join(recordsFolder, name));
  return [direct, ...byName].find((folder) => fs.existsSync(folder)) ?? direct;
}
