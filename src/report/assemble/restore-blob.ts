import { readBlobs, startBlobHash, writeBlob } from "../../git/blobs.ts";
import { listCommits } from "../../git/commits.ts";
import type { Range } from "../../git/diff.ts";
import { listEdits } from "../../git/edits.ts";
import { describeObjects, type ObjectInfo } from "../../git/many-objects.ts";
import type { Repo } from "../../git/repository.ts";
import { unique } from "../../support/collections.ts";
import { MEGABYTE } from "../../support/wording.ts";
import { replayChange } from "../moved-lines.ts";

export const MAX_FILE_BYTES = 2 * MEGABYTE;
const MAX_COMMITS = 250;

/** A file's change as it was reviewed. */
interface ReviewedChange {
  path: string;
  oldPath: string;
  oldId: string;
  newId: string;
}

/**
 * Brings back the reviewed content of a file that a rebase has changed, by making the branch's present change of it
 * on the old base. Only content with the recorded id counts, so nothing is guessed. It is stored without a ref.
 */
export async function restoreBlob(repo: Repo, reviewed: ReviewedChange, branch: Range): Promise<void> {
  const { path, oldPath, oldId, newId } = reviewed;
  // An earlier round saw the file as one of the branch's earlier commits has it.
  const versions = (await listCommits(repo, branch, MAX_COMMITS)).map((commit) => `${commit}:${path}`);
  const forked = `${branch.base}:${oldPath}`;
  const objects = await describeObjects(repo, [oldId, forked, ...versions]);
  const idOf = (name: string) => smallBlobId(objects.get(name));
  const baseId = idOf(forked);
  if (!baseId || !idOf(oldId)) return;
  const [onto = [], base = []] = (await readBlobs(repo, [oldId, baseId])).map(exactLines);
  for (const id of unique(versions.flatMap((name) => idOf(name) ?? []))) {
    const [head = []] = (await readBlobs(repo, [id])).map(exactLines);
    const lines = replayChange(base, head, await listEdits(repo, baseId, id), onto) ?? [];
    const content = Buffer.from(lines.join(""), "latin1");
    if (startBlobHash(content.length, newId).update(content).digest("hex") === newId) return writeBlob(repo, content);
  }
}

function smallBlobId(object: ObjectInfo | undefined): string | undefined {
  return object?.type === "blob" && object.size <= MAX_FILE_BYTES ? object.id : undefined;
}

/** With their line ends, and one byte to a character. */
function exactLines(content: Buffer): string[] {
  return content.toString("latin1").split(/(?<=\n)/);
}
