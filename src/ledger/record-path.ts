import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { ROUND_FILES, SERIES_FILES } from "../formats/round-files.ts";
import { type Exposure, findExposure } from "../git/ignored.ts";
import type { Repo } from "../git/repository.ts";
import { isOneOf } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { displayPath, isInside, listFolder, makePrivateFolder, removeTree } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import type { Backup } from "./backup.ts";
import { seriesBackupOf } from "./backup.ts";
import { readRound, UNFINISHED_MARK } from "./read-round.ts";

export interface RecordPath {
  path: string;
  kind: "file" | "folder";
  /** The project's records folder, if the path lies there. One that is yet to be made will ignore itself. */
  recordsFolder?: string;
  backup?: Backup;
}

/** How a records folder that spar has made keeps out of git. */
export const SELF_IGNORE = { name: ".gitignore", text: "*\n" };

/** The place of a series, given its symlink-free folder. */
export function recordPathOf(repo: Repo, folder: string): RecordPath {
  const recordsFolder = recordsFolderOf(repo.root);
  if (!isInside(recordsFolder, folder)) return { path: folder, kind: "folder" };
  return { path: folder, kind: "folder", recordsFolder, backup: seriesBackupOf(repo, folder) };
}

/** Packets hold private text, so records may go only where no repository would commit them. */
export async function checkRecordPath({ path: target, kind, recordsFolder }: RecordPath, host: Host): Promise<void> {
  // Looked at before git is asked: another run may make the folder while git answers that it is not ignored.
  const isYetToBeMade = recordsFolder !== undefined && isUnused(recordsFolder);
  const exposure = await findExposure(host.env, target, kind);
  const willBeIgnored = exposure?.kind === "unignored" && isYetToBeMade;
  if (exposure && !willBeIgnored) throw explain(exposure, target);
}

/** Why writing a gate or a report to this symlink-free path would harm a record, if it would. */
export function findRecordClash(file: string): string | undefined {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    // A project may have a findings.json or a round.json of its own.
    const mayBeRound = [ROUND_FILES.round, UNFINISHED_MARK].some((name) => fs.existsSync(path.join(folder, name)));
    if (mayBeRound && readRound(folder).kind !== "no-round") return "that is inside a round";
  }
  const isSeriesFile = isOneOf([SERIES_FILES.extensions, SERIES_FILES.restarts], path.basename(file));
  return isSeriesFile ? "a series keeps its own records under that name" : undefined;
}

/** Makes the folder that the path is or lies in. */
export function prepareRecordPath({ path: target, kind, recordsFolder }: RecordPath, host: Host): void {
  if (recordsFolder) prepareRecordsFolder(recordsFolder, host);
  makePrivateFolder(kind === "folder" ? target : path.dirname(target));
}

/** Makes the records folder, with its own .gitignore, unless it is there. */
export function prepareRecordsFolder(recordsFolder: string, host: Host): void {
  if (!isUnused(recordsFolder)) return;
  fs.mkdirSync(path.dirname(recordsFolder), { recursive: true });
  // Renamed into place, so that no crash leaves the folder without the file.
  const prepared = `${recordsFolder}.${randomUUID()}.tmp`;
  makePrivateFolder(prepared);
  try {
    fs.writeFileSync(path.join(prepared, SELF_IGNORE.name), SELF_IGNORE.text);
    fs.renameSync(prepared, recordsFolder);
    host.notify(`Created ${displayPath(host.cwd, recordsFolder)}/ for review records. It ignores itself in git.`);
  } catch (error) {
    removeTree(prepared);
    if (isUnused(recordsFolder)) throw error;
  }
}

function isUnused(folder: string): boolean {
  return listFolder(folder).length === 0;
}

function explain(exposure: Exposure, target: string): Refusal {
  const { root, path: relative } = exposure;
  if (exposure.kind === "unknown") {
    return new Refusal(`git cannot tell whether ${root} ignores ${target}: ${exposure.detail}`, {
      hint: "Choose a place outside that folder.",
    });
  }
  if (exposure.kind === "tracked") {
    return new Refusal(`${target} holds files that git tracks, and records must never be committed.`, {
      hint: "Choose a folder that is ignored and holds no tracked file.",
    });
  }
  const parent = path.dirname(relative);
  const line = `/${parent === "." ? relative : `${parent}/`}`.replace(/[\\*?[]/g, "\\$&");
  return new Refusal(`${target} is not ignored by git, and records hold private text.`, {
    hint: `Add this line to .gitignore or .git/info/exclude in ${root}: ${line}`,
  });
}
