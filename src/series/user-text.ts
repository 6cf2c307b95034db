import { Refusal } from "../support/errors.ts";
import { isBlank } from "../support/wording.ts";

/** Text that goes into a record as it was given. `what` names the flag. */
export function requireText(text: string | undefined, what: string, hint = "Give it some text."): string {
  if (text === undefined || isBlank(text)) throw new Refusal(`${what} is missing or blank.`, { hint });
  refuseNonUtf8(text, what);
  return text;
}

/** Only the user waives a reviewer, adds rounds or starts over. Nothing in spar ever supplies these words. */
export function requireUserQuote(text: string | undefined): string {
  return requireText(text, "--user-quote", "Only the user can decide this. Ask them, and pass their own words.");
}

export function refuseNonUtf8(text: string, what: string): void {
  // Node has replaced the bytes by the time we see an argument.
  if (text.includes("\uFFFD")) throw new Refusal(`${what} is not UTF-8.`, { hint: "Pass the text as UTF-8." });
}
