import path from "node:path";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import { findCommit } from "../git/commits.ts";
import { listChangedFiles } from "../git/file-versions.ts";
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
export async function isFixedByEditedPlan(
  repo: Repo,
  fix: string,
  { name, round, folder }: RecordedRound,
): Promise<boolean> {
  if (isCodeStage(round.stage)) return false;
  const outsideGit = [];
  for (const subject of round.subjects) if (!(await isCommittedIn(repo, round.head, subject))) outsideGit.push(subject);
  const unreadable = outsideGit.filter((subject) => !presentDigest(repo, round, subject));
  const reviewed = readSeries(path.dirname(folder)).rounds.flatMap((each) => each.round.subjects);
  // For a plan that has moved, or whose round was pulled, its latest review stands in.
  const digests = outsideGit.map(
    (plan) =>
      presentDigest(repo, round, plan) ?? reviewed.findLast((each) => isSameFileName(each.name, plan.name))?.sha256,
  );
  if (digests.some((digest) => digest && round.subjects.every(({ sha256 }) => sha256 !== digest))) return true;
  const first = unreadable[0] ?? outsideGit[0];
  if (!first || outsideGit.length < round.subjects.length || (await commitsEdit(repo, fix, unreadable))) return false;
  const [why, hint] =
    unreadable.length > 0
      ? ["cannot be read", "Keep its file name, and commit the edit or run: spar run --stage plan-delta --subject FILE"]
      : [
          `is just as ${name} reviewed it`,
          "Edit the plan where it was reviewed, then record the fix with --commit HEAD.",
        ];
  throw new Refusal(`The plan ${quote(first.name)} ${why}, so nothing shows a fix.`, { hint });
}

/** Whether the commit writes other text to a file that is named like one of the plans. */
async function commitsEdit(repo: Repo, fix: string, plans: readonly DocumentRecord[]): Promise<boolean> {
  const parent = await findCommit(repo, `${fix}^`);
  for (const { path: name, after } of parent ? await listChangedFiles(repo, { base: parent.id, head: fix }) : []) {
    const plan = plans.find((each) => isSameFileName(each.name, name));
    if (plan && after && !(await isCommittedIn(repo, fix, { ...plan, name }))) return true;
  }
  return false;
}

function isSameFileName(a: string, b: string): boolean {
  return path.basename(a).toLowerCase() === path.basename(b).toLowerCase();
}

function presentDigest(repo: Repo, round: Round, subject: DocumentRecord): string | undefined {
  try {
    return readDocument(repo.root, fileOfDocument(repo, round, subject), "subject").sha256;
  } catch (error) {
    return ignoreUserError(error);
  }
}
