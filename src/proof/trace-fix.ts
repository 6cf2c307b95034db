import { readBlobs } from "../git/blobs.ts";
import type { Range } from "../git/diff.ts";
import { listEdits, listHunksBetween } from "../git/edits.ts";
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
    const isMereRename = file.path !== file.oldPath && !partsOfFile[0]?.edit;
    for (const path of new Set([file.path, file.oldPath])) {
      const now = since.get(path);
      if (!now) continue;
      const isAsReviewed = now.after === file.before;
      const isUndone = now.path === file.oldPath && (isAsReviewed || isMereRename) && (file.before !== "" || onlyAdds);
      const story = !isUndone && file.after && now.after ? await readStory(repo, file, now, range) : undefined;
      const whole = { oldStart: 0, oldCount: 0, newStart: 0, newCount: file.before ? 0 : (story?.fixed.length ?? 0) };
      for (const part of partsOfFile) {
        const trace: Trace = story
          ? traceEdit(part.edit ?? whole, story)
          : { fate: isUndone ? "undone" : "reworked", text: now.after, isAsReviewed };
        // A file under the name from before a rename may be another one. It counts only if it has the old lines.
        if (path === file.path || trace.fate === "undone") traces.set(part, trace);
      }
    }
  }
  return traces;
}

async function readStory(
  repo: Repo,
  { before, after, oldPath }: FollowedFile,
  now: FollowedFile,
  range: Range,
): Promise<FileStory> {
  // Nothing was removed from a file that the fix added, so any old lines will do for it.
  const [oldId = "", fixedId = "", nowId = ""] = [before || after, after, now.after].map(blobOf);
  const [blobs, sinceOld, sinceFixed, hunks] = await Promise.all([
    readBlobs(repo, [oldId, fixedId, nowId]),
    listEdits(repo, oldId, nowId),
    listEdits(repo, fixedId, nowId),
    listHunksBetween(repo, range, [oldPath, now.path]),
  ]);
  const [old = [], fixed = [], current = []] = blobs.map((blob) => blob.toString("latin1").split("\n"));
  return { old, fixed, current, sinceOld, sinceFixed, hunks };
}
