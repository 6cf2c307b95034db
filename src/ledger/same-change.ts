import type { Fingerprint, Round } from "../formats/schemas/round.ts";

/** Whether two rounds saw the same files, or the same change of the branch, whatever their commits are called. */
export function sawSameCode(a: Round, b: Round): boolean {
  if (a.head_tree === b.head_tree) return true;
  if (!a.change || a.change.files.length !== b.change?.files.length) return false;
  const others = byPath(b.change.files);
  return a.change.files.every((file) => isSameFileChange(file, others.get(file.path)));
}

/** Only line numbers may differ, and for a file without `hunks` not even those. */
export function isSameFileChange(a: Fingerprint, b: Fingerprint | undefined): boolean {
  if (a.path !== b?.path || a.renamed_from !== b.renamed_from) return false;
  return a.versions === b.versions || (a.hunks !== undefined && a.hunks === b.hunks);
}

export function byPath(files: readonly Fingerprint[]): Map<string, Fingerprint> {
  return new Map(files.map((file) => [file.path, file]));
}
