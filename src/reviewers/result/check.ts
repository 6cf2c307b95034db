import resultSchema from "../../../schemas/result.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import { MAX_FINDINGS } from "../../formats/round-files.ts";
import type { ReviewResult } from "../../formats/schemas/result.ts";
import type { Angle } from "../../formats/vocabulary.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { quote, truncate } from "../../support/wording.ts";
import type { FoundObject } from "./find-json.ts";
import { findJsonObjects } from "./find-json.ts";
import { interpret } from "./interpret.ts";
import { matchRechecks } from "./match-rechecks.ts";
import type { ResultExtras } from "./schema.ts";

const RESULT_KEY = /["'](reviewed_head|verdict|findings|claim|rechecks)["']\s*:\s*["'[]/i;
const FINDING_KEY = /["']claim["']\s*:\s*["']/gi;

const resultFormat = defineFormat<ReviewResult>(resultSchema);

export interface Expectation extends ResultExtras {
  head: string;
  angles: readonly Angle[];
}

export type CheckedAnswer =
  | { status: "completed"; result: ReviewResult; warnings: string[] }
  | { status: "invalid_output" | "failed"; reason: string };

/** The one check that every reviewer's answer passes through, whatever its preset. */
export function checkAnswer(answer: string, expected: Expectation): CheckedAnswer {
  const found = findJsonObjects(answer);
  if ("problem" in found) return invalid(found.problem);
  const attempts = found.objects.filter(({ object }) =>
    Object.keys(object).some((key) => /^(verdict|findings)$/i.test(key)),
  );
  const checked = (attempts.length > 0 ? attempts : found.objects).map((reading) => ({
    reading,
    outcome: checkResult(reading, expected),
  }));
  const usable = checked.filter(({ outcome }) => outcome.status !== "invalid_output");
  if (usable.length > 1) return invalid("the answer holds two different results");
  // The objects inside a broken result can be read, and what they lack is not the trouble.
  const broken = found.broken.find(({ text }) => RESULT_KEY.test(text));
  if (usable.length === 0 && broken) return invalid(broken.problem);
  const [best = checked.at(-1)] = usable;
  if (best?.outcome.status !== "completed") return best?.outcome ?? invalid("the answer holds no JSON object");
  const isDoubtful = mayHoldTheRealAnswer(best.reading.around(), best.outcome.result);
  return isDoubtful
    ? invalid("beside a valid result, the answer holds a malformed one that may be meant")
    : best.outcome;
}

/** A valid result can be a mere draft or example: of one that follows it, or of one before it with more findings. */
function mayHoldTheRealAnswer({ before, after }: { before: string; after: string }, result: ReviewResult): boolean {
  return RESULT_KEY.test(after) || (before.match(FINDING_KEY)?.length ?? 0) > result.findings.length;
}

function checkResult(reading: FoundObject, expected: Expectation): CheckedAnswer {
  const read = interpret(reading, resultFormat);
  if ("problem" in read) return invalid(read.problem);
  const { value: result, warnings } = read;
  if (result.verdict === "could_not_review")
    return { status: "failed", reason: truncate(`it could not review: ${result.limits}`, 500) };
  const [problem] = resultProblems(result, expected);
  if (problem) return invalid(problem);
  if (result.angles_checked.length === 0) return { status: "failed", reason: "it checked no angle" };
  const matched = matchRechecks(result.rechecks ?? [], expected.rechecksOn ?? []);
  if ("problem" in matched) return invalid(matched.problem);
  return {
    status: "completed",
    result: { ...result, rechecks: unlessEmpty(matched.rechecks) },
    warnings: [...warnings, ...matched.warnings],
  };
}

function* resultProblems(result: ReviewResult, expected: Expectation): Generator<string> {
  const claimedHead = result.reviewed_head.trim().toLowerCase();
  if (claimedHead.length < 7 || !expected.head.startsWith(claimedHead)) {
    yield `reviewed_head ${quote(result.reviewed_head)} is not the head ${expected.head}`;
  }
  const listed = [...result.angles_checked, ...result.angles_unchecked].map(({ angle }) => angle);
  const unlisted = expected.angles.find((angle) => !listed.includes(angle));
  if (unlisted) yield `the angle ${unlisted} is in neither angles_checked nor angles_unchecked`;
  if (result.findings.length > MAX_FINDINGS) yield `findings has more than the limit of ${MAX_FINDINGS} entries`;
  const saysPresent = result.rechecks?.some(({ verdict }) => verdict === "present");
  if (result.verdict === "blocking_findings" && result.findings.length === 0 && !saysPresent)
    yield "verdict is blocking_findings, but findings is empty";
  if (expected.hasStandpoint && !result.standpoint_report) yield "standpoint_report is missing";
  yield* verdictProblems(result, expected.verdictsOn);
}

function* verdictProblems({ criteria_verdicts: verdicts }: ReviewResult, ids: readonly string[]): Generator<string> {
  // Verdicts that nobody asked for do no harm, unless one fails a criterion with no finding to show for it.
  if (ids.length === 0 && verdicts?.every(({ verdict }) => verdict !== "fail") !== false) return;
  const stray = verdicts?.find(({ criterion }) => !ids.includes(criterion));
  if (stray) yield `criteria_verdicts names the unknown criterion ${quote(stray.criterion)}`;
  const unjudged = ids.find((id) => verdicts?.filter(({ criterion }) => criterion === id).length !== 1);
  if (unjudged) yield `criteria_verdicts needs exactly one entry for ${unjudged}`;
}

function invalid(reason: string): CheckedAnswer {
  return { status: "invalid_output", reason };
}
