import { MAX_PURPOSE_BYTES } from "../../series/run/purpose.ts";
import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import type { Environment } from "../../support/host.ts";
import { isPlaceholder } from "../../support/safe-text.ts";
import { redactSecrets } from "../../support/secrets.ts";
import { truncate } from "../../support/wording.ts";
import type { CheckedPull } from "./read-pull.ts";

// No UTF-16 unit takes more than three bytes.
const MAX_LENGTH = Math.floor(MAX_PURPOSE_BYTES / 3);
const NOT_TEXT = /[\0\uFEFF\uFFFD\p{Surrogate}]/gu;
// A template's instructions, and whatever else the people who read the pull request do not see.
const HIDDEN_COMMENT = /^ {0,3}<!--.*?(?:-->|$(?!.))/gms;

/** The title and text, made into something that a run never refuses. Undefined if they say nothing. */
export async function purposeOf(
  { title, text }: Pick<CheckedPull, "title" | "text">,
  env: Environment,
): Promise<string | undefined> {
  const whole = `${title}\n\n${text.replace(HIDDEN_COMMENT, "").trim()}`.replace(NOT_TEXT, "").replace(/\r\n?/g, "\n");
  // It is cut last, so that no half of a credential is left.
  const masked = (await loadCredentialScanner()).mask(redactSecrets(whole, env, [])).trim();
  return masked === "" || isPlaceholder(masked.replace(/^["']|["']$/g, "")) ? undefined : truncate(masked, MAX_LENGTH);
}
