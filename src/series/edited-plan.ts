import path from "node:path";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import type { Repo } from "../git/repository.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { readDocument } from "../packet/documents.ts";
import { ignoreUserError, Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";
import { fileOfDocument, isCommittedIn } from "./read-as-reviewed.ts";

/**
 * A plan that git does not hold is put right outside any commit, so it is the edit that has to be there.
 * True if there is one. False if the fix has to be in a commit. It refuses if no commit can be the fix either.
 */
export async function isFixedByEditedPlan(repo: Repo, { name, round, folder }: RecordedRound): Promise<boolean> {
  if (isCodeStage(round.stage)) return false;
  const outsideGit = [];
  for (const subject of round.subjects) if (!(await isCommittedIn(repo, round.head, subject))) outsideGit.push(subject);
  const digests = outsideGit.map((subject) => presentDigest(repo, round, subject));
  // For a plan that has moved, or whose round was pulled, its latest review stands in.
  const latest = readSeries(path.dirname(folder)).rounds.findLast((each) => !isCodeStage(each.round.stage))?.round;
  const isEdited = ({ sha256 }: DocumentRecord, index: number) =>
    digests[index] ? digests[index] !== sha256 : latest?.subjects.every((subject) => subject.sha256 !== sha256);
  if (outsideGit.some(isEdited)) return true;
  const [first] = outsideGit;
  if (!first || outsideGit.length < round.subjects.length || digests.includes(undefined)) return false;
  throw new Refusal(`The plan ${quote(first.name)} is just as ${name} reviewed it, so nothing shows a fix.`, {
    hint: "Edit the plan where it was reviewed, then record the fix with --commit HEAD.",
  });
}

function presentDigest(repo: Repo, round: Round, subject: DocumentRecord): string | undefined {
  try {
    return readDocument(repo.root, fileOfDocument(repo, round, subject), "subject").sha256;
  } catch (error) {
    return ignoreUserError(error);
  }
}
