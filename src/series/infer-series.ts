import path from "node:path";
import { RECORDS_FOLDER, recordsFolderOf } from "../config/records-folder.ts";
import { findCommit } from "../git/commits.ts";
import { listBranches } from "../git/refs.ts";
import { listRemoteRefs } from "../git/remote.ts";
import type { Repo } from "../git/repository.ts";
import { currentBranch } from "../git/repository.ts";
import { holdsRounds } from "../ledger/read-round.ts";
import { SCRATCH_SERIES, seriesNameOf } from "../ledger/series-name.ts";
import { Refusal } from "../support/errors.ts";
import { listFolder } from "../support/files.ts";
import { quote } from "../support/wording.ts";
import { SERIES_REF_PREFIX } from "./series-ref.ts";

/** What tells the series in CI, where none is named and the head is detached. */
export interface SeriesClues {
  /** The revision whose branch gives the name. */
  head?: string;
  /** Asked which series it has, if several branches are at the head. */
  remote?: string;
}

/** The current branch, else the one at the head, else the one series of this clone. Records settle a tie. */
export async function inferSeriesName(repo: Repo, { head = "HEAD", remote }: SeriesClues): Promise<string> {
  const branch = await currentBranch(repo);
  if (branch && head === "HEAD") return seriesNameOf(branch);
  const commit = await findCommit(repo, head);
  const atHead = commit ? (await listBranches(repo, commit.id)).map(seriesNameOf) : [];
  const theOne = (names: readonly string[]) => {
    const fitting = names.filter((name) => atHead.length === 0 || atHead.includes(name));
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  const name =
    theOne(atHead) ??
    theOne(branch ? [seriesNameOf(branch)] : []) ??
    theOne(listSeries(recordsFolderOf(repo.root))) ??
    theOne(remote !== undefined && atHead.length > 0 ? await listRemoteRefs(repo, remote, SERIES_REF_PREFIX) : []);
  if (name !== undefined) return name;
  throw new Refusal(`No single branch is at ${quote(head)}, so there is none to name the series after.`, {
    hint: `Name the branch or its folder, such as ${RECORDS_FOLDER}/my-change (for verify and collect: --series).`,
  });
}

function listSeries(recordsFolder: string): string[] {
  const names = listFolder(recordsFolder).map(({ name }) => name);
  return names.filter((name) => name !== SCRATCH_SERIES && holdsRounds(path.join(recordsFolder, name)));
}
