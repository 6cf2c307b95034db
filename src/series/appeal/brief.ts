import type { DocumentRecord } from "../../formats/schemas/round.ts";
import { resolveCommit } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import type { Brief } from "../../packet/brief.ts";
import type { Document, DocumentRole } from "../../packet/documents.ts";
import { isNamedFile } from "../../packet/documents.ts";
import { readAsReviewed } from "../read-as-reviewed.ts";
import type { Hearing } from "./plan.ts";

/** What the judge of an appeal is given: the commits in dispute, the round's own documents, and the rejections. */
export async function appealBrief(repo: Repo, { recorded, rejections }: Hearing): Promise<Brief> {
  const { round } = recorded;
  const [{ dispute }] = rejections;
  const { stage, base, head } = dispute ?? round;
  const ifGone = "Fetch it, or ask the user to decide and pass their words with --user-quote.";
  const commit = (id: string) => resolveCommit(repo, id, `The commit of ${dispute?.round ?? recorded.name}`, ifGone);
  const lost: string[] = [];
  async function documents(records: readonly DocumentRecord[], role: DocumentRole): Promise<Document[]> {
    const named = records.filter(isNamedFile);
    // Only the content that was reviewed will do, so that no appeal is won by editing the requirements.
    const found = await Promise.all(named.map((record) => readAsReviewed(repo, round, record, role)));
    lost.push(...named.filter((_, index) => !found[index]).map(({ name }) => name));
    return found.filter((document) => document !== undefined);
  }
  return {
    isAppeal: true,
    stage,
    base: await commit(base),
    head: await commit(head),
    criteria: await documents(round.criteria, "criteria"),
    rules: await documents(round.rules, "rules"),
    subjects: await documents(round.subjects, "subject"),
    questions: lost.map(
      (name) => `The document ${name} has changed since the review, and is not shown. Say unknown where it matters.`,
    ),
    decisions: round.decisions,
    purpose: round.purpose?.text,
    guidanceFrom: round.guidance_from,
    earlierFindings: rejections.map(({ finding, line, related }) => {
      const later = (dispute ? finding.disputes : []).map(
        (each) =>
          `head/ is later code. In ${each.round}, ${each.reviewer} found ${each.finding} still there: ${each.reason}`,
      );
      const same = related.map(
        ({ id, location, claim, failure_scenario }) =>
          `${id} is said to be the same defect. At ${location} it claims: ${claim} Its scenario: ${failure_scenario}`,
      );
      return { round: recorded.name, finding, disposition: line, outcome: [...later, ...same].join("\n") };
    }),
  };
}
