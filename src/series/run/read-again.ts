import path from "node:path";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import { hasTrackedFiles } from "../../git/ignored.ts";
import type { Repo } from "../../git/repository.ts";
import { type Document, type DocumentRole, readDocument } from "../../packet/documents.ts";
import { Refusal } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { quote } from "../../support/wording.ts";

/** Reads an earlier round's document as it is now. One of the repository is found by name, so a series can move. */
export async function readDocumentAgain(
  repo: Repo,
  round: Round,
  record: DocumentRecord,
  role: DocumentRole,
): Promise<Document> {
  const advice = {
    hint: `An earlier round used it. Restore it, or name the documents with --${role}.`,
    command: ["spar", "run", ...(role === "subject" ? ["--stage", round.stage] : []), `--${role}`, "<the document>"],
  };
  const wasOutside = path.isAbsolute(record.source) && !isInside(round.repo, record.source);
  const file = wasOutside ? record.source : path.resolve(repo.root, record.name);
  const document = readWithAdvice(() => readDocument(repo.root, file, role), advice);
  // Shared records have relative sources and can name anything, and a commit can turn a document into a link.
  // Neither may send a private file to a provider.
  const isAsNamed = document.source === file && path.isAbsolute(record.source);
  if (isAsNamed || document.sha256 === record.sha256) return document;
  if (isInside(repo.root, document.source) && (await hasTrackedFiles(repo, document.name))) return document;
  throw new Refusal(`The ${role} document ${quote(record.name)} has changed, and is no file that git tracks.`, advice);
}

function readWithAdvice(read: () => Document, advice: Pick<Refusal, "hint" | "command">): Document {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof Refusal ? new Refusal(cause.message, { ...advice, cause }) : cause;
  }
}
