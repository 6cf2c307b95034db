import path from "node:path";
import { committedFiles } from "../../config/project-files.ts";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import { resolveCommit } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import type { Brief } from "../../packet/brief.ts";
import type { Document, DocumentRole } from "../../packet/documents.ts";
import { documentFromBytes, isNamedFile, readDocument } from "../../packet/documents.ts";
import { ignoreUserError } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { MAX_DOCUMENT_BYTES } from "../../support/text-file.ts";
import type { Hearing } from "./plan.ts";

/** What the judge of an appeal is given: the round's own commits and documents, and the rejections. */
export async function appealBrief(repo: Repo, { recorded, rejections }: Hearing): Promise<Brief> {
  const { round } = recorded;
  const ifGone = "Fetch it, or ask the user to decide and pass their words with --user-quote.";
  const commit = (id: string) => resolveCommit(repo, id, `The commit of ${recorded.name}`, ifGone);
  const lost: string[] = [];
  async function documents(records: readonly DocumentRecord[], role: DocumentRole): Promise<Document[]> {
    const named = records.filter(isNamedFile);
    const found = await Promise.all(named.map((record) => readAsReviewed(repo, round, record, role)));
    lost.push(...named.filter((_, index) => !found[index]).map(({ name }) => name));
    return found.filter((document) => document !== undefined);
  }
  const states = findingStates(recorded);
  return {
    isAppeal: true,
    stage: round.stage,
    base: await commit(round.base),
    head: await commit(round.head),
    criteria: await documents(round.criteria, "criteria"),
    rules: await documents(round.rules, "rules"),
    subjects: await documents(round.subjects, "subject"),
    questions: lost.map(
      (name) => `The document ${name} has changed since the review, and is not shown. Say unknown where it matters.`,
    ),
    decisions: round.decisions,
    purpose: round.purpose?.text,
    guidanceFrom: round.guidance_from,
    earlierFindings: rejections.map(({ finding, line }) => {
      const related = states.filter(({ id, line: other }) => other?.of === finding.id || id === line.of);
      const outcome = related
        .map(({ id, claim }) => `${id} is said to be the same defect. It claims: ${claim}`)
        .join("\n");
      return { round: recorded.name, finding, disposition: line, outcome };
    }),
  };
}

/** The document with just the content that was reviewed, so that no appeal is won by editing the requirements. */
async function readAsReviewed(
  repo: Repo,
  round: Round,
  record: DocumentRecord,
  role: DocumentRole,
): Promise<Document | undefined> {
  const file = path.resolve(repo.root, isInside(round.repo, record.source) ? record.name : record.source);
  const fromCommit = (commit: string) => async () => {
    const found = await committedFiles(repo, commit)(record.name, { label: record.name, maxBytes: MAX_DOCUMENT_BYTES });
    return found && documentFromBytes(record.name, file, found.bytes);
  };
  for (const read of [
    async () => readDocument(repo.root, file, role),
    ...[round.head, round.policy_from ?? round.base].map(fromCommit),
  ]) {
    const document = await read().catch(ignoreUserError);
    if (document?.sha256 === record.sha256) return document;
  }
  return undefined;
}
