import type { ReportFinding } from "../../../formats/schemas/report.ts";
import { sha256 } from "../../../support/hash.ts";
import { bulletList, joinBlocks } from "../../../support/markdown.ts";
import { markdownLink, markdownText } from "../../../support/safe-text.ts";
import { truncate } from "../../../support/wording.ts";
import { renderRepeat, type Subject } from "./texts.ts";

// Replies that are already posted are found by this, so it never changes.
const MARK = /^<!-- spar-news \w+ -->/;
const MAX_REASON_CHARACTERS = 4000;

/** A reply about the state of a thread's finding. */
export interface ThreadNews {
  /** The reply's first line. It differs when there is something new to say. */
  mark: string;
  text: string;
  isSettled: boolean;
}

export const STANDS = markOf("stands");

export const VANISHED: ThreadNews = {
  mark: markOf("vanished"),
  text: "**Withdrawn.** The review no longer holds this finding's round, as happens when it is restarted.",
  isSettled: true,
};

export function describeNews({ group, objections, repeats }: Subject): ThreadNews {
  const [lead] = group.findings;
  const state = truncate(lead?.state ?? "", MAX_REASON_CHARACTERS);
  if (group.status !== "closed" || objections.length > 0) {
    const text = joinBlocks(["**Reopened.**", bulletList(objections.length > 0 ? objections : [state])]);
    return { mark: STANDS, text, isSettled: false };
  }
  // It leaves out the fix's commit and the time, which a rebase changes without giving a new reason.
  const { disposition, evidence, to, of, user_quote } = lead?.ledger_line ?? {};
  const mark = markOf(sha256(JSON.stringify([disposition, evidence, to, of, user_quote])).slice(0, 16));
  const text = joinBlocks([`**Closed**, ${markdownText(state)}`, renderDecision(lead), ...repeats.map(renderRepeat)]);
  return { mark, text, isSettled: true };
}

export function readNewsMark(body: string): string | undefined {
  return MARK.exec(body)?.[0];
}

function markOf(key: string): string {
  return `<!-- spar-news ${key} -->`;
}

/** Who decided, and their words unless the state has them already. */
function renderDecision(lead: ReportFinding | undefined): string {
  const { user_quote: words = "", quote_source: source } = lead?.ledger_line ?? {};
  const who = source ? markdownLink(source.login, source.url) : "the user";
  if (lead?.state.includes(words)) return source ? `Decided by ${who}.` : "";
  return `Decided by ${who}: ${markdownText(truncate(words, MAX_REASON_CHARACTERS))}`;
}
