import { Refusal } from "../support/errors.ts";
import { isPlaceholder } from "../support/safe-text.ts";
import { isBlank } from "../support/wording.ts";

/** Text that goes into a record as it was given. `what` names the flag. */
export function requireText(text: string | undefined, what: string, hint = "Give it some text."): string {
  if (text === undefined || isBlank(text)) throw new Refusal(`${what} is missing or blank.`, { hint });
  refuseUnusableText(text, what);
  return text;
}

/** Only the user waives a reviewer, adds rounds or starts over. Nothing in spar ever supplies these words. */
export function requireUserQuote(text: string | undefined): string {
  return requireText(text, "--user-quote", "Only the user can decide this. Ask them, and pass their own words.");
}

/** Refuses text that cannot be what its writer meant. */
export function refuseUnusableText(text: string, what: string): void {
  // Node has replaced the bytes by the time we see an argument.
  if (text.includes("\uFFFD")) throw new Refusal(`${what} is not UTF-8.`, { hint: "Pass the text as UTF-8." });
  if (isPlaceholder(text.trim().replace(/^["'](.*)["']$/, "$1"))) {
    throw new Refusal(`${what} is still the placeholder ${text.trim()}.`, {
      hint: "Replace the words in angle brackets with what they ask for.",
    });
  }
}
