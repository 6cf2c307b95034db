import path from "node:path";
import { nativeCopy } from "../engine/assignments.ts";
import { NATIVE_PROMPT } from "../engine/run-reviewers.ts";
import type { Round } from "../formats/schemas/round.ts";
import type { Repo } from "../git/repository.ts";
import type { CheckedAnswer, Expectation } from "../reviewers/result/check.ts";
import { checkAnswer } from "../reviewers/result/check.ts";
import { describeDiscardedFindings } from "../reviewers/result/discarded.ts";
import type { TranscriptReading } from "../reviewers/transcript.ts";
import { readTranscript } from "../reviewers/transcript.ts";
import { quote } from "../support/wording.ts";
import { findAltered } from "../workspace/check.ts";
import { layOutWorkspace, readTrees } from "../workspace/layout.ts";

export interface RecordRequest {
  round: string;
  reviewer: string;
  from: "result" | "transcript";
  text: string;
  model?: string;
  agent?: string;
}

interface Asked {
  /** The folder of the round or the appeal, which holds the reviewer's own. */
  folder: string;
  round: Round;
  expected: Pick<Expectation, "hasStandpoint" | "verdictsOn" | "rechecksOn">;
}

/** Puts a native reviewer's answer through the same checks as any other reviewer's. It writes nothing. */
export async function checkNativeAnswer(request: RecordRequest, repo: Repo, { folder, round, expected }: Asked) {
  const own = path.join(folder, request.reviewer);
  const trees = await readTrees(repo, { base: round.base_tree, head: round.head_tree });
  const altered = findAltered(nativeCopy(folder, request.reviewer), layOutWorkspace(trees));
  const places = { folder: own, promptFile: path.join(own, NATIVE_PROMPT), promptMark: `(tree ${round.head_tree})` };
  const reading: TranscriptReading =
    request.from === "result" ? { answer: request.text, warnings: [] } : readTranscript(request.text, places);
  const outcome: AnswerOutcome =
    altered !== undefined
      ? { status: "workspace_modified", reason: `${quote(altered)} changed in its workspace` }
      : reading.problem
        ? { status: "failed", reason: reading.problem }
        : checkAnswer(reading.answer, { ...expected, head: round.head, angles: round.config.angles });
  const discarded = outcome.status === "completed" ? [] : describeDiscardedFindings(reading.answer);
  return {
    ...reading,
    warnings: [...reading.warnings, ...discarded],
    model: request.model ?? reading.model,
    outcome,
    trees,
  };
}

export type AnswerOutcome = CheckedAnswer | { status: "workspace_modified"; reason: string };
