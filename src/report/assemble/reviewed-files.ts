import type { Fingerprint, Round } from "../../formats/schemas/round.ts";
import { findCommit } from "../../git/commits.ts";
import { findForkPoint } from "../../git/fork-point.ts";
import { describeObjects } from "../../git/many-objects.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree, type TreeEntry } from "../../git/trees.ts";
import { remember } from "./remember.ts";
import { restoreBlob } from "./restore-blob.ts";

export type FileEntry = Pick<TreeEntry, "path" | "id" | "size">;

/** Undefined where the commit has no such file, and "lost" where this repository cannot tell. */
type FoundFile = FileEntry | undefined | "lost";

export interface Branch {
  head: string;
  /** What it is merged into, unless that is the default branch. */
  base?: string;
  /** Asked only if a commit is missing. */
  readRounds(): readonly Round[];
}

/**
 * Looks up the files of commits. After a rebase a fresh clone lacks the reviewed ones, so there it goes by the object
 * ids that the rounds have recorded.
 */
export function createFileFinder(repo: Repo, branch: Branch) {
  const filesOf = remember(async (commit: string) => {
    const tree = (await findCommit(repo, commit)) && (await listTree(repo, commit));
    return tree && new Map(tree.filter(({ kind }) => kind !== "submodule").map((entry) => [entry.path, entry]));
  });
  const readRounds = remember(async () => branch.readRounds().filter(({ change }) => change));
  const findBranchRange = remember(async () => {
    const head = (await findCommit(repo, branch.head))?.id;
    const fork = head && (await findForkPoint(repo, head, branch.base));
    return fork && "commit" in fork ? { base: fork.commit, head } : undefined;
  });

  async function findBlob(path: string, id: string): Promise<FoundFile> {
    if (/^0+$/.test(id)) return undefined;
    const object = (await describeObjects(repo, [id])).get(id);
    return object?.type === "blob" ? { path, id, size: object.size } : "lost";
  }

  async function findChanged(file: Fingerprint): Promise<FoundFile> {
    const { path, renamed_from: oldPath = path } = file;
    const { oldId, newId } = idsOf(file);
    const found = await findBlob(path, newId);
    const range = found === "lost" && (await findBranchRange());
    if (!range) return found;
    await restoreBlob(repo, { path, oldPath, oldId, newId }, range);
    return findBlob(path, newId);
  }

  /** A round's fingerprints say how its head differs from the merge base, which it names as `guidance_from`. */
  async function findRecorded(commit: string, path: string): Promise<FoundFile> {
    const rounds = await readRounds();
    const ending = rounds.find(({ head }) => head === commit);
    const { change, guidance_from: start } = ending ?? rounds.find((round) => round.guidance_from === commit) ?? {};
    const asNew = change?.files.find((file) => file.path === path);
    const asOld = change?.files.find((file) => (file.renamed_from ?? file.path) === path);
    if (ending && asNew) return findChanged(asNew);
    if (!ending && asOld) return findBlob(path, idsOf(asOld).oldId);
    if (asNew || asOld) return undefined;
    const files = start && (await filesOf(start));
    return files ? files.get(path) : "lost";
  }

  return {
    hasCommit: async (commit: string) => (await filesOf(commit)) !== undefined,
    findFile: remember(async (commit: string, path: string): Promise<FoundFile> => {
      const files = await filesOf(commit);
      return files ? files.get(path) : findRecorded(commit, path);
    }),
  };
}

/** Empty if the record holds no ids, so that git is asked about nothing else. */
function idsOf({ versions }: Fingerprint): { oldId: string; newId: string } {
  const [, oldId = "", newId = ""] = /^\d+ \d+ ([0-9a-f]{40,64}) ([0-9a-f]{40,64})$/.exec(versions) ?? [];
  return { oldId, newId };
}
