import fs from "node:fs";
import path from "node:path";
import { RECORDS_FOLDER, recordsFolderOf } from "../../config/records-folder.ts";
import { SERIES_FILES } from "../../formats/round-files.ts";
import type { Repo } from "../../git/repository.ts";
import { readBackupList } from "../../ledger/backup.ts";
import { holdsRounds, isRoundFolder } from "../../ledger/read-round.ts";
import { recordPathOf, SELF_IGNORE } from "../../ledger/record-path.ts";
import { displayPath, isInside, listFolder, removeIfEmpty, resolveSymlinks } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { isUntracked } from "./keep-backup.ts";
import { moveSeries } from "./move-series.ts";

/** After the project key `records` has changed, moves every series to the folder that it names now. */
export async function leaveFormerFolders(repo: Repo, host: Host): Promise<void> {
  const current = recordsFolderOf(repo.root);
  for (const former of listFormerFolders(repo, current)) {
    let hasMoved = false;
    for (const source of listFoldersBeneath(former, current)) {
      const isSeries = holdsRounds(source) || fs.existsSync(path.join(source, SERIES_FILES.gate));
      const target = path.join(current, path.relative(former, source));
      if (isSeries && !isInside(source, current) && (await moveSeries(source, recordPathOf(repo, target), host)))
        hasMoved = true;
      else if (hasMoved && fs.existsSync(target)) removeIfEmpty(source);
    }
    if (!hasMoved) continue;
    host.notify(`Moved the records from ${displayPath(host.cwd, former)} to ${displayPath(host.cwd, current)}.`);
    await removeIfLeftEmpty(former, host);
  }
}

/** Scripts go on naming docs/reviews/NAME. Records that were written there would be moved away under them. */
export function inCurrentFolder(repo: Repo, target: string): string {
  const current = recordsFolderOf(repo.root);
  const former = listFormerFolders(repo, current).find((folder) => isInside(folder, target));
  // Rounds that lie in that folder itself are not moved.
  if (former === target && holdsRounds(target)) return target;
  return former && !isInside(current, target) ? path.join(current, path.relative(former, target)) : target;
}

/** Inner folders come first. One that is reached through a link may be shared with other repositories, and is left alone. */
export function listFormerFolders({ root, commonDir }: Repo, current: string): string[] {
  return [RECORDS_FOLDER, ...readBackupList(commonDir, "records-folders")]
    .map((name) => path.join(root, name))
    .filter((folder) => folder !== current && isInside(root, folder) && resolveSymlinks(folder) === folder)
    .sort((a, b) => b.length - a.length);
}

/** Where a series may be. The deepest come first, as one may lie in another's folder. */
function listFoldersBeneath(parent: string, current: string): string[] {
  return listFolder(parent)
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith(".spar-"))
    .map(({ name }) => path.join(parent, name))
    .filter((folder) => folder !== current && !isRoundFolder(folder))
    .flatMap((folder) => [...listFoldersBeneath(folder, current), folder]);
}

async function removeIfLeftEmpty(folder: string, host: Host): Promise<void> {
  const ignoreFile = path.join(folder, SELF_IGNORE.name);
  const isOnlyOurs =
    listFolder(folder).length === 1 &&
    fs.existsSync(ignoreFile) &&
    fs.readFileSync(ignoreFile, "utf8") === SELF_IGNORE.text;
  if (isOnlyOurs && (await isUntracked(folder, host))) fs.rmSync(ignoreFile, { force: true });
  removeIfEmpty(folder);
}
