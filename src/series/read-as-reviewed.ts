import path from "node:path";
import { committedFiles } from "../config/project-files.ts";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import type { Repo } from "../git/repository.ts";
import { type Document, type DocumentRole, documentFromBytes, readDocument } from "../packet/documents.ts";
import { ignoreUserError } from "../support/errors.ts";
import { isInside } from "../support/files.ts";
import { sha256 } from "../support/hash.ts";
import { MAX_DOCUMENT_BYTES } from "../support/text-file.ts";

/** A round's document with just the content that was reviewed, from the round's commits or else from the disk. */
export async function readAsReviewed(
  repo: Repo,
  round: Round,
  record: DocumentRecord,
  role: DocumentRole,
): Promise<(Document & { isCommitted: boolean }) | undefined> {
  const file = fileOfDocument(repo, round, record);
  const fromDisk = async () => ({ ...readDocument(repo.root, file, role), isCommitted: false });
  const fromCommit = (commit: string) => async () => {
    const found = await committedFiles(repo, commit)(record.name, { label: record.name, maxBytes: MAX_DOCUMENT_BYTES });
    return found && { ...documentFromBytes(record.name, file, found.bytes), isCommitted: true };
  };
  for (const read of [fromCommit(round.head), fromCommit(round.policy_from ?? round.base), fromDisk]) {
    const document = await read().catch(ignoreUserError);
    if (document?.sha256 === record.sha256) return document;
  }
  return undefined;
}

/** Where a round's document lies now. One of the repository is found by name, in whichever working tree this is. */
export function fileOfDocument(repo: Repo, round: Round, { name, source }: DocumentRecord): string {
  return path.resolve(repo.root, isInside(round.repo, source) ? name : source);
}

/** Whether the commit holds the document with just this content. */
export async function isCommittedIn(
  repo: Repo,
  commit: string,
  { name, sha256: digest }: DocumentRecord,
): Promise<boolean> {
  const read = committedFiles(repo, commit);
  const found = await read(name, { label: name, maxBytes: MAX_DOCUMENT_BYTES }).catch(ignoreUserError);
  return found !== undefined && sha256(found.bytes) === digest;
}
