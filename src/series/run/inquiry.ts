import path from "node:path";
import { evidenceFormat } from "../../formats/records.ts";
import { ROUND_FILES } from "../../formats/round-files.ts";
import type { Evidence, Standpoint } from "../../formats/schemas/round.ts";
import { settledDecisions, uniqueDecisions } from "../../ledger/decisions.ts";
import type { RecordedRound, Series } from "../../ledger/series.ts";
import type { Brief } from "../../packet/brief.ts";
import { Refusal } from "../../support/errors.ts";
import { readFileIfExists } from "../../support/files.ts";
import { quote } from "../../support/wording.ts";
import { requireText } from "../user-text.ts";
import type { RunRequest } from "./request.ts";

type Inquiry = Required<Pick<Brief, "questions" | "decisions" | "standpoints" | "evidence" | "verdictsOn">>;

/** What reviewers are asked and told beside the documents. A flag replaces what a rerun would take over. */
export function gatherInquiry(
  request: RunRequest,
  series: Series,
  inherited: RecordedRound | undefined,
  reviewerNames: readonly string[],
): Inquiry {
  const { questions = [], decisions = [], standpoints = [], evidence = [], verdictsOn = [] } = request;
  for (const question of questions) requireText(question, "--question");
  for (const { settles, user_quote } of decisions) {
    requireText(settles, "--decision");
    requireText(user_quote, "--decision-quote", "Pass the user's own words.");
  }
  checkStandpoints(standpoints, reviewerNames);
  const or = <T>(given: readonly T[], earlier: readonly T[] = []) => (given.length > 0 ? given : earlier);
  const carried = inherited
    ? (inherited.round.decisions ?? [])
    : request.out === undefined
      ? settledDecisions(series)
      : [];
  return {
    questions: or(questions, inherited?.round.questions),
    decisions: uniqueDecisions([...carried, ...decisions]),
    standpoints: or(standpoints, inherited?.round.standpoints),
    evidence: or(evidence, inherited && readEvidence(inherited)),
    verdictsOn: or(verdictsOn, inherited?.round.verdicts_on),
  };
}

function checkStandpoints(standpoints: readonly Standpoint[], names: readonly string[]): void {
  standpoints.forEach(({ reviewer, text }, index) => {
    if (!names.includes(reviewer))
      throw new Refusal(`--standpoint: there is no reviewer ${quote(reviewer)}.`, {
        hint: `Use one of: ${names.join(", ")}`,
      });
    if (standpoints.findIndex((other) => other.reviewer === reviewer) < index) {
      throw new Refusal(`--standpoint: ${reviewer} is given two.`, { hint: "Give each reviewer one risk to attack." });
    }
    requireText(text, `The standpoint of ${reviewer}`);
  });
}

function readEvidence({ folder }: RecordedRound): Evidence[] {
  const file = path.join(folder, ROUND_FILES.evidence);
  const checked = evidenceFormat.parse(readFileIfExists(file)?.toString() ?? "[]");
  if ("value" in checked) return checked.value;
  throw new Refusal(`${file} cannot be read: ${checked.problem.message}.`, { hint: "Restore or delete it." });
}
