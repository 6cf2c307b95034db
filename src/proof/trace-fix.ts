import { readBlobs } from "../git/blobs.ts";
import type { Range } from "../git/diff.ts";
import { listEdits } from "../git/edits.ts";
import { blobOf } from "../git/file-versions.ts";
import { type FollowedFile, listFollowedFiles } from "../git/followed-files.ts";
import type { Repo } from "../git/repository.ts";
import { groupBy } from "../support/collections.ts";
import { type FileStory, type Trace, traceEdit } from "./edit-fate.ts";
import type { FixPart } from "./fix-parts.ts";

/** What has become of the parts of a fix, from its commit to a later one. Those in unchanged files are left out. */
export async function traceFix(repo: Repo, parts: readonly FixPart[], range: Range): Promise<Map<FixPart, Trace>> {
  const since = new Map((await listFollowedFiles(repo, range)).map((file) => [file.oldPath, file]));
  // Beside other changes, an added file is mostly a test, which may well move into another.
  const onlyAdds = parts.every(({ file }) => file.before === "");
  const traces = new Map<FixPart, Trace>();
  for (const [file, partsOfFile] of groupBy(parts, (part) => part.file)) {
    const now = since.get(file.path);
    if (!now) continue;
    const isAsBefore = now.after === file.before && now.path === file.oldPath && (file.before !== "" || onlyAdds);
    const story = !isAsBefore && file.after && now.after ? await readStory(repo, file, now) : undefined;
    for (const part of partsOfFile) {
      const whole = { oldStart: 0, oldCount: 0, newStart: 0, newCount: file.before ? 0 : (story?.fixed.length ?? 0) };
      const fate = isAsBefore ? "undone" : "reworked";
      traces.set(part, story ? traceEdit(part.edit ?? whole, story) : { fate, text: now.after });
    }
  }
  return traces;
}

async function readStory(repo: Repo, { before, after }: FollowedFile, now: FollowedFile): Promise<FileStory> {
  // Nothing was removed from a file that the fix added, so any old lines will do for it.
  const [oldId = "", fixedId = "", nowId = ""] = [before || after, after, now.after].map(blobOf);
  const [blobs, sinceOld, sinceFixed] = await Promise.all([
    readBlobs(repo, [oldId, fixedId, nowId]),
    listEdits(repo, oldId, nowId),
    listEdits(repo, fixedId, nowId),
  ]);
  const [old = [], fixed = [], current = []] = blobs.map((blob) => blob.toString("latin1").split("\n"));
  return { old, fixed, current, sinceOld, sinceFixed };
}
