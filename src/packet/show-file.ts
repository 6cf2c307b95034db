import type { Omission } from "../formats/schemas/round.ts";
import type { FileContent } from "./contents.ts";
import { leaveOutBase64, type ShortenedPatch } from "./embedded-data.ts";
import { escapeBytes, needsEscapes } from "./escape-bytes.ts";
import type { FilePatch } from "./file-patches.ts";
import { isNotebook, leaveOutOutputs } from "./notebook-outputs.ts";

const NOTES = {
  escaped: "each \\xHH stands for one byte: a NUL, a byte that is not UTF-8, or \\x5C for a backslash before xHH",
  whole: "its earlier content was not shown to reviewers, so its change is followed by all that it holds now",
  shortened: "a mark in square brackets stands for embedded data",
};

/** A changed file as reviewers get it. */
export interface ShownFile {
  path: string;
  /** UTF-8. */
  patch: Buffer;
  size: number;
  /** Set if some of its change is not in `patch`. */
  omission?: Omission;
  /** The patch holds all of its content, so nothing that an earlier round left out of it is unseen any more. */
  isWhole: boolean;
  /** How to read the patch, where it is not the file's own bytes. */
  notes: string[];
}

export function showFile(file: FilePatch): ShownFile {
  const { change, before, after, whole } = file;
  const parts = [shorten(file, file.patch, before), ...(whole ? [shorten(file, whole)] : [])];
  const shortened = Buffer.concat(parts.map(({ patch }) => patch));
  const isEscaped = needsEscapes(shortened);
  const patch = isEscaped ? escapeBytes(shortened) : shortened;
  const reason = file.reason ?? (parts.some(({ hidesChange }) => hidesChange) ? "embedded-data" : undefined);
  const [from, to] = [before, after].map((content) => !file.reason && content?.kind === "text" && content.utf16);
  const renamedFrom = change.status === "renamed" ? change.oldPath : undefined;
  const notes = [
    from && `it is ${from} in base/, and is shown decoded`,
    to && `it is ${to} in head/, and is shown decoded`,
    isEscaped && NOTES.escaped,
    whole && NOTES.whole,
    shortened.length < file.patch.length + (whole?.length ?? 0) && NOTES.shortened,
  ];
  return {
    path: change.path,
    patch,
    // What did not fit in memory still counts, so that the packet is refused.
    size: patch.length + file.size - file.patch.length,
    omission: reason ? { path: change.path, reason, renamed_from: renamedFrom } : undefined,
    isWhole: !reason && Boolean(whole || !change.oldBlob || !change.newBlob),
    notes: notes.filter((note) => typeof note === "string"),
  };
}

function shorten({ change, isRequired, after }: FilePatch, patch: Buffer, before?: FileContent): ShortenedPatch {
  if (isRequired) return { patch, hidesChange: false };
  if (!isNotebook(change.path)) return leaveOutBase64(patch);
  const bytesOf = (content?: FileContent) => (content?.kind === "text" ? content.bytes : undefined);
  const withoutOutputs = leaveOutOutputs(patch, bytesOf(before), bytesOf(after));
  const rest = leaveOutBase64(withoutOutputs.patch);
  return { ...rest, hidesChange: withoutOutputs.hidesChange || rest.hidesChange };
}
