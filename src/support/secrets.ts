import { stripVTControlCharacters } from "node:util";
import type { Environment } from "./host.ts";

const SECRET_VARIABLE = /(^|_)(KEY|TOKEN|SECRET|PASSWORD)$/;
// A shorter value is no real key, and could be a word of the review.
const MIN_SECRET_LENGTH = 12;
const KEPT_OUTPUT = 8000;

/** Puts each secret variable's name in place of its value. Providers echo a rejected key, and tests print settings. */
export function redactSecrets(text: string, env: Environment): string {
  return Object.entries(env).reduce(
    (redacted, [name, value = ""]) =>
      SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_LENGTH
        ? redacted.replaceAll(value, `[${name}]`)
        : redacted,
    text,
  );
}

/** The end of a program's output, without colours and secrets. It is cut last, so that no half of a secret is left. */
export function recordableOutput(output: string, env: Environment): string {
  return redactSecrets(stripVTControlCharacters(output), env).slice(-KEPT_OUTPUT);
}
