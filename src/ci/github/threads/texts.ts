import type { Report, ReportGroup } from "../../../formats/schemas/report.ts";
import { describeKind } from "../../../ledger/severity.ts";
import { renderFindings } from "../../../report/markdown-report.ts";
import { describeAgreement, describePlace } from "../../../report/phrases.ts";
import { joinBlocks } from "../../../support/markdown.ts";
import { markdownText } from "../../../support/safe-text.ts";
import { threadMarkOf } from "../thread-mark.ts";
import { nameFinding, renderAnswers } from "./answers.ts";

const MAX_COMMENT_CHARACTERS = 65_536;

/** What a thread is about. */
export interface Subject {
  group: ReportGroup;
  /** Why the gate does not accept the way in which the group was closed. */
  objections: string[];
  /** Groups of other rounds that seem to say the same, and get no thread of their own. */
  repeats: ReportGroup[];
}

/** A thread's first comment. Every line starts with our own words, so nothing of a reviewer's reads as a command. */
export function renderOpening(report: Report, { group, repeats }: Subject): string {
  const isSuperseded = report.rounds.some(({ round, superseded }) => round === group.round && superseded);
  const stands = group.status !== "closed";
  const origin = `at ${describePlace(group)} (${group.round}; ${describeAgreement(group)})`;
  return joinBlocks([
    threadMarkOf(report, group),
    `**${markdownText(`${group.status} ${describeKind(group)}`)}** ${markdownText(origin)}`,
    renderFindings(group, { withDetails: true }),
    isSuperseded && stands ? "A later review has superseded this round. The finding stands until it is closed." : "",
    ...repeats.map(renderRepeat),
    stands ? `To answer, reply with ${renderAnswers(group, { isInThread: true })}. Resolving closes nothing.` : "",
  ]).trimEnd();
}

export function renderRepeat(repeat: ReportGroup): string {
  return `The finding ${markdownText(nameFinding(repeat))} seems to say the same, and is closed on its own: ${renderAnswers(repeat)}.`;
}

export function fitsInComment(body: string): boolean {
  return body.length <= MAX_COMMENT_CHARACTERS;
}
