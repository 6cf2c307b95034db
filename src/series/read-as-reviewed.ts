import path from "node:path";
import { committedFiles } from "../config/project-files.ts";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import type { Repo } from "../git/repository.ts";
import { type Document, type DocumentRole, documentFromBytes, readDocument } from "../packet/documents.ts";
import { ignoreUserError } from "../support/errors.ts";
import { isInside } from "../support/files.ts";
import { MAX_DOCUMENT_BYTES } from "../support/text-file.ts";

/** A round's document with just the content that was reviewed, from the round's commits or else from the disk. */
export async function readAsReviewed(
  repo: Repo,
  round: Round,
  record: DocumentRecord,
  role: DocumentRole,
): Promise<(Document & { isCommitted: boolean }) | undefined> {
  const file = path.resolve(repo.root, isInside(round.repo, record.source) ? record.name : record.source);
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
