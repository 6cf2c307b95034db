import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { findCommit } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { findRepository, openRepository } from "../git/repository.ts";
import { isRoundFolder, readRound } from "../ledger/read-round.ts";
import { readSeries, refuseDamage } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { inSeries } from "../ledger/series.ts";
import { ignoreUserError, Refusal } from "../support/errors.ts";
import { resolveSymlinks } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";
import { locateSeries } from "./locate-series.ts";

/** The round that a word names: by its path, by its path in the records folder, or by its name in the usual series. */
export async function findRoundFolder(word: string, host: Host, repo?: Repo): Promise<string | undefined> {
  const beneath = (parent: string) => [resolveSymlinks(path.resolve(parent, word))].find(isRoundFolder);
  const direct = beneath(host.cwd);
  if (direct) return direct;
  const here = repo ?? (await findRepository(host));
  if (!("root" in here)) return undefined;
  const usual = await locateSeries(here, undefined, host, {}).catch(ignoreUserError);
  return beneath(recordsFolderOf(here.root)) ?? (usual && beneath(usual.path));
}

/** Like `findRoundFolder`, but it reads the round, and refuses a word that names none. */
export async function locateRound(word: string, host: Host): Promise<RecordedRound> {
  return loadRound((await findRoundFolder(word, host)) ?? refuseRound(word));
}

/** A round as its series knows it, with what later rounds have said of its findings. */
export function loadRound(folder: string): RecordedRound {
  const reading = readRound(folder);
  if (reading.kind === "damaged") refuseDamage(reading.damage);
  return reading.kind === "recorded"
    ? inSeries(reading.recorded, readSeries(path.dirname(folder)))
    : refuseRound(folder);
}

/** The repository of the working directory, unless only the one that the round names has its commits. */
export async function repositoryOf({ round }: RecordedRound, host: Host): Promise<Repo> {
  const here = await findRepository(host);
  if ("root" in here && (here.root === round.repo || (await findCommit(here, round.base)))) return here;
  const there = path.isAbsolute(round.repo) ? await findRepository(host, round.repo) : here;
  return "root" in there ? there : openRepository(host);
}

function refuseRound(word: string): never {
  throw new Refusal(`${quote(word)} is not a recorded round.`, {
    hint: '"spar status" lists the rounds of this branch.',
  });
}
