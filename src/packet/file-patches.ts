import type { Omission } from "../formats/schemas/round.ts";
import type { Change, Range } from "../git/diff.ts";
import { type ContentPair, diffContents } from "../git/diff-contents.ts";
import type { Repo } from "../git/repository.ts";
import { sum } from "../support/collections.ts";
import { type FileContent, MAX_LFS_POINTER_BYTES, readContents } from "./contents.ts";
import { isNotebook } from "./notebook-outputs.ts";
import {
  type DiffPolicy,
  type FilePlan,
  isLeftOutByPath,
  MAX_BYTES_SHOWN_AFTER_ALL,
  planFiles,
  planShowingAll,
} from "./omissions.ts";
import { BINARY_LINE, readSections, type Section, splitRetyped } from "./sections.ts";

const NOTHING = Buffer.alloc(0);

/** All that can be shown of one changed file. */
export interface FilePatch extends Section, Omit<FilePlan, "reason"> {
  reason?: Omission["reason"];
  /** Its present content as the patch of a new file, if its change alone would not do. */
  whole?: Buffer;
  /** Only what had to be read. */
  before?: FileContent;
  after?: FileContent;
}

/** git's patch of each file, completed where git shows too little. An ordinary change takes one git call. */
export async function readFilePatches(
  repo: Repo,
  range: Range,
  changes: readonly Change[],
  policy: DiffPolicy,
  leftOutBefore: readonly Omission[],
  settled: ReadonlySet<string>,
): Promise<FilePatch[]> {
  const inPatch = changes.flatMap(splitRetyped);
  const sectionChanges = inPatch.filter(({ path }) => !settled.has(path));
  const calledBinary = sectionChanges.filter(({ content }) => content === "binary");
  const binaries = await readContents(repo, calledBinary.flatMap(blobsOf));
  const isText = (change: Change) => change.content === "binary" && binaries.get(presentBlob(change))?.kind === "text";
  const corrected = sectionChanges.map((change): Change => (isText(change) ? { ...change, content: "text" } : change));
  const plans = planFiles(corrected, policy, leftOutBefore);
  const places = inPatch.flatMap(({ path }, place) => (settled.has(path) ? [] : place));
  const read = (planned: readonly FilePlan[]) => {
    const byPlace = new Map(places.map((place, index) => [place, planned[index]]));
    return readPlanned(
      repo,
      range,
      inPatch.map((_, place) => byPlace.get(place)),
      binaries,
    );
  };
  const showingAll = planShowingAll(plans);
  const all = showingAll && (await read(showingAll));
  const fits = all && sum(all.map(({ size }) => size)) <= MAX_BYTES_SHOWN_AFTER_ALL;
  return fits ? all : read(plans);
}

/** `plans` has an entry for each section of the patch, which is undefined for a file that is no part of this diff. */
async function readPlanned(
  repo: Repo,
  range: Range,
  plans: readonly (FilePlan | undefined)[],
  binaries: ReadonlyMap<string | undefined, FileContent>,
): Promise<FilePatch[]> {
  const wanted = plans.map((plan) => plan !== undefined && !isLeftOutByPath(plan));
  const sections = await readSections(repo, range, wanted);
  const files = plans.flatMap((plan, index) => (plan ? { ...plan, ...(sections[index] as Section) } : []));
  return addHunks(repo, await addContents(repo, files, binaries));
}

/** Reads what a patch cannot tell: whether a file is an LFS pointer, where a notebook's outputs are, and whole files. */
async function addContents(
  repo: Repo,
  files: readonly (FilePlan & Section)[],
  binaries: ReadonlyMap<string | undefined, FileContent>,
): Promise<FilePatch[]> {
  const shown = files.filter(({ reason }) => !reason);
  const suspects = shown.filter(mayBeLfsPointer).map(({ change }) => presentBlob(change));
  const needed = shown.flatMap(({ change, needsWhole }) =>
    isNotebook(change.path) || needsWhole ? blobsOf(change) : [],
  );
  const [pointers, texts] = await Promise.all([
    readContents(repo, suspects, MAX_LFS_POINTER_BYTES),
    readContents(repo, needed),
  ]);
  return files.map((file) => {
    const isPointer = pointers.get(presentBlob(file.change))?.kind === "lfs";
    const [before, after] = blobsOf(file.change).map((blob) => binaries.get(blob) ?? texts.get(blob));
    return { ...file, reason: file.reason ?? (isPointer ? "lfs" : undefined), before, after };
  });
}

async function addHunks(repo: Repo, files: readonly FilePatch[]): Promise<FilePatch[]> {
  const drafts = files.map(planHunks);
  const pairs = drafts.flatMap(({ changed, added }) => [changed, added]).filter((pair) => pair !== undefined);
  const hunks = await diffContents(repo, pairs);
  return drafts.map(({ file, changed, added }) => {
    const patch = changed ? replaceBinaryLine(file, hunks.get(changed)) : file.patch;
    const whole = added && patchOfNewFile(file.change.path, hunks.get(added));
    return { ...file, patch, size: file.size + patch.length - file.patch.length, whole };
  });
}

function blobsOf({ oldBlob, newBlob }: Change): (string | undefined)[] {
  return [oldBlob, newBlob];
}

function presentBlob({ oldBlob, newBlob }: Change): string | undefined {
  return newBlob ?? oldBlob;
}

/** The patch of a file that was only moved says nothing of its content. */
function mayBeLfsPointer({ change, patch }: FilePlan & Section): boolean {
  return (change.status === "renamed" && change.oldBlob === change.newBlob) || patch.includes("oid sha256:");
}

/** The contents that git still has to compare: for a change that it called binary, and to show a file whole. */
function planHunks(file: FilePatch): { file: FilePatch; changed?: ContentPair; added?: ContentPair } {
  if (file.reason) return { file };
  const bytesOf = (content?: FileContent) => (content ? content.kind === "text" && content.bytes : NOTHING);
  const [before, after] = [bytesOf(file.before), bytesOf(file.after)];
  const isCalledBinary = file.patch.includes(BINARY_LINE);
  if (!isCalledBinary && !file.needsWhole) return { file };
  if (!after) return { file: { ...file, reason: file.after?.kind } };
  return {
    file,
    changed: isCalledBinary && before ? { before, after } : undefined,
    added: file.needsWhole || !before ? { before: NOTHING, after } : undefined,
  };
}

function replaceBinaryLine({ patch, change }: FilePatch, hunks: Buffer = NOTHING): Buffer {
  const from = change.oldBlob ? nameInPatch(`a/${change.oldPath}`) : "/dev/null";
  const to = change.newBlob ? nameInPatch(`b/${change.path}`) : "/dev/null";
  return Buffer.concat([
    patch.subarray(0, patch.indexOf(BINARY_LINE)),
    Buffer.from(`\n--- ${from}\n+++ ${to}\n`),
    hunks,
  ]);
}

function patchOfNewFile(path: string, hunks: Buffer = NOTHING): Buffer {
  const [from, to] = [nameInPatch(`a/${path}`), nameInPatch(`b/${path}`)];
  return Buffer.concat([Buffer.from(`diff --git ${from} ${to}\n--- /dev/null\n+++ ${to}\n`), hunks]);
}

/** Quoted if it holds a line feed or the like. */
function nameInPatch(name: string): string {
  const quoted = JSON.stringify(name);
  return quoted === `"${name}"` ? name : quoted;
}
