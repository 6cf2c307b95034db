import { UsageError } from "../support/errors.ts";
import { quote } from "../support/wording.ts";

// Option shapes for yargs. `nargs: 1` makes an option take the next word whatever it looks like, as in `--note -1`.

export function flag(describe: string) {
  return { type: "boolean", nargs: 0, describe } as const;
}

export function text(describe: string) {
  return { type: "string", nargs: 1, describe } as const;
}

export function texts(describe: string) {
  return { type: "string", array: true, nargs: 1, describe } as const;
}

export function choice<const Values extends readonly string[]>(choices: Values, describe: string) {
  return { type: "string", nargs: 1, choices, describe } as const;
}

export function positional(describe: string) {
  return { type: "string", describe } as const;
}

export function requiredPositional(describe: string) {
  return { type: "string", demandOption: true, describe } as const;
}

export const SERIES_HELP = "A branch name or a series' folder; by default the branch's";
export const REPO_OPTION = text("The repository, if not the current one");
export const JSON_OPTION = flag("Print the result as JSON");
export const USER_QUOTE_OPTION = text("The user's own words that decide this");

export function parseCount(value: string, flagName: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new UsageError(`${flagName} ${quote(value)} is not a whole number above 0.`, {
    hint: `Write, for instance, ${flagName} 1.`,
  });
}

/** Splits `NAME=VALUE` at the first `=`. */
export function parseAssignment(assignment: string, flagName: string): [name: string, value: string] {
  const at = assignment.indexOf("=");
  if (at > 0) return [assignment.slice(0, at), assignment.slice(at + 1)];
  throw new UsageError(`${flagName} ${quote(assignment)} names no reviewer.`, {
    hint: `Write ${flagName} NAME=VALUE, as in ${flagName} claude=...`,
  });
}
