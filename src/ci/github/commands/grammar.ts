import type { Extension } from "../../../formats/schemas/ledger.ts";
import { EXTENSION_CAUSES } from "../../../formats/vocabulary.ts";
import { isOneOf } from "../../../support/collections.ts";
import { Refusal } from "../../../support/errors.ts";
import type { FoundCommand } from "./find-command.ts";

const VERBS = ["reject", "defer", "answer", "waive", "extend"] as const;
type Verb = (typeof VERBS)[number];

const ARGUMENTS: Record<Verb, string> = {
  reject: "FINDING REASON",
  defer: "FINDING WHERE REASON",
  answer: "FINDING TEXT",
  waive: "REVIEWER [REASON]",
  extend: "[N] [CAUSE] REASON",
};

const PLACEHOLDER = /^(?:FINDING|WHERE|REASON|TEXT)$/;
const FINDING_NAME = /-F\d{1,4}\b|^\d+-[a-z]+\//i;

/** `quote` is what the record keeps as the user's words. */
export type CommentCommand = { quote: string } & (
  | { verb: "reject" | "defer" | "answer"; finding?: string; to?: string }
  | { verb: "waive"; reviewer: string }
  | ({ verb: "extend" } & Pick<Extension, "by" | "cause" | "reason">)
);

export interface CommentPlace {
  /** The comment is in a finding's thread, so it need not name one. */
  isInThread: boolean;
  /** Those of all the pull request's findings. */
  findingIds: readonly string[];
}

/** How a command is written. */
export function usageOf(verb: Verb, isInThread: boolean): string {
  return `/spar ${verb} ${isInThread ? ARGUMENTS[verb].replace("FINDING ", "") : ARGUMENTS[verb]}`;
}

export function parseCommand({ text, standsAlone }: FoundCommand, place: CommentPlace): CommentCommand {
  if (!standsAlone)
    throw new Refusal("A comment holds one command, at its start.", { hint: "Post each in a comment of its own." });
  const [word, rest] = takeWord(takeWord(text)[1]);
  const verb = word.toLowerCase();
  if (!isOneOf(VERBS, verb)) {
    throw new Refusal("spar has no such command.", {
      hint: `Write one of: ${VERBS.map((each) => usageOf(each, place.isInThread)).join(" · ")}`,
    });
  }
  const command =
    verb === "waive"
      ? parseWaive(rest, text)
      : verb === "extend"
        ? parseExtend(rest, text)
        : parseTriage(verb, rest, place);
  if (command) return command;
  throw new Refusal("The command is incomplete.", { hint: `Write: ${usageOf(verb, place.isInThread)}` });
}

function parseTriage(
  verb: "reject" | "defer" | "answer",
  text: string,
  place: CommentPlace,
): CommentCommand | undefined {
  const [first, afterFirst] = takeWord(text);
  const finding = !place.isInThread || looksLikeFinding(first, place) ? first : undefined;
  const words = finding === undefined ? text : afterFirst;
  const [to, quote] = verb === "defer" ? takeWord(words.replace(/^to\s+/i, "")) : [undefined, words];
  refusePlaceholders(to, quote);
  return quote ? { verb, finding, to, quote } : undefined;
}

/**
 * Goes by the shape, so that a mistyped id is refused. As part of the reason it would close the thread's own finding.
 * A bare f64 or F401 is a word of the reason, unless an id ends in it.
 */
function looksLikeFinding(word: string, { findingIds }: CommentPlace): boolean {
  const number = word.match(/^F\d+\b/i)?.[0].toUpperCase();
  return FINDING_NAME.test(word) || (number !== undefined && findingIds.some((id) => id.endsWith(`-${number}`)));
}

function parseWaive(text: string, quote: string): CommentCommand | undefined {
  const [reviewer, reason] = takeWord(text);
  refusePlaceholders(reason);
  return reviewer ? { verb: "waive", reviewer, quote } : undefined;
}

function parseExtend(text: string, quote: string): CommentCommand | undefined {
  const [count, afterCount] = takeWord(text);
  const hasCount = /^[+-]?\d[\d.,]*$/.test(count);
  if (hasCount && !/^\+?[1-9]\d?$/.test(count))
    throw new Refusal(`${count} is not a number of rounds.`, { hint: "Give a whole number from 1 to 99." });
  const words = hasCount ? afterCount : text;
  const [first, afterFirst] = takeWord(words);
  const cause = EXTENSION_CAUSES.find((each) => each === first.toLowerCase());
  const reason = (cause ? afterFirst : words) || undefined;
  refusePlaceholders(reason);
  return words
    ? { verb: "extend", by: hasCount ? Number(count) : 1, cause: cause ?? "other", reason, quote }
    : undefined;
}

/** The commands that spar suggests get posted as they are. */
function refusePlaceholders(...values: (string | undefined)[]): void {
  const left = values.map((value = "") => value.replace(/[[\]`"'.]/g, "")).find((value) => PLACEHOLDER.test(value));
  if (left)
    throw new Refusal(`The command still has the placeholder ${left}.`, { hint: "Put your own words in its place." });
}

/** The first word, without the backticks or punctuation that come with copying and typing, and the rest. */
function takeWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word.replace(/[:,.]$/, "").replace(/^`(.+)`$/, "$1"), text.slice(word.length).trim()];
}
