import path from "node:path";
import { ROUND_FILES } from "../../formats/round-files.ts";
import type { DocumentRecord } from "../../formats/schemas/round.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { completedReviews } from "../../gate/attendance.ts";
import { diffContents } from "../../git/diff-contents.ts";
import type { Repo } from "../../git/repository.ts";
import type { RecordedRound, Series } from "../../ledger/series.ts";
import type { SubjectChange } from "../../packet/brief.ts";
import { criteriaDigest, type Document } from "../../packet/documents.ts";
import { readSubjects } from "../../packet/read-subjects.ts";
import { readFileIfExists } from "../../support/files.ts";
import { isCommittedIn } from "../read-as-reviewed.ts";
import type { Target } from "./target.ts";

const NOT_AT_HAND = "It has changed, but its earlier text is not on this machine. Judge all of it.";

/** How the plan's documents changed since they were last reviewed, where the diff of the commits does not show it. */
export async function gatherPlanChanges(
  repo: Repo,
  series: Series,
  { stage, head }: Target,
  subjects: readonly Document[],
): Promise<SubjectChange[]> {
  const previous = stage === "plan-delta" && findPreviousVersion(series, subjects);
  if (!previous) return [];
  const packet = readFileIfExists(path.join(previous.folder, ROUND_FILES.packet));
  const texts = readSubjects(packet?.toString() ?? "");
  const changes = [];
  for (const subject of subjects) {
    const index = indexOfEarlier(previous.round.subjects, subject);
    const earlier = previous.round.subjects[index];
    if (earlier?.sha256 === subject.sha256) continue;
    const wasCommitted = !earlier || (await isCommittedIn(repo, previous.round.head, earlier));
    if (wasCommitted && (await isCommittedIn(repo, head.id, subject))) continue;
    changes.push({ name: subject.name, text: await describeChange(repo, earlier ? texts[index] : "", subject.text) });
  }
  return changes;
}

/** A rerun passes over the rounds of the present text, and so gets the same packet. */
function findPreviousVersion({ rounds }: Series, subjects: readonly Document[]): RecordedRound | undefined {
  return rounds.findLast((recorded) => {
    const { stage, subjects: reviewed } = recorded.round;
    if (stage === "plan" || isCodeStage(stage)) return stage === "plan";
    return criteriaDigest(reviewed) !== criteriaDigest(subjects) && completedReviews([recorded]).length > 0;
  });
}

/** Two documents outside the repository can have one name. A pulled round knows them by nothing else. */
function indexOfEarlier(earlier: readonly DocumentRecord[], { source, name }: Document): number {
  const index = earlier.findIndex((record) => record.source === source);
  return index >= 0 ? index : earlier.findIndex((record) => record.name === name);
}

async function describeChange(repo: Repo, before: string | undefined, after: string): Promise<string> {
  if (before === undefined) return NOT_AT_HAND;
  const pair = { before: Buffer.from(before), after: Buffer.from(after) };
  return (await diffContents(repo, [pair])).get(pair)?.toString() || "Only its encoding or line endings have changed.";
}
