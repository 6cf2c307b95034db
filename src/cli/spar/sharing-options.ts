import { REVIEWER_NAME } from "../../formats/round-files.ts";
import { unique } from "../../support/collections.ts";
import { UsageError } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";
import { JSON_OPTION, REPO_OPTION, text } from "../options.ts";

export const EXCHANGE_OPTIONS = {
  remote: text("The git remote; by default origin, or the only one"),
  repo: REPO_OPTION,
  json: JSON_OPTION,
};

/** An empty list is an error: it is what an unset variable gives, and it would require nobody. */
export function parseRequired(list: string): string[] {
  const names = list.split(",").map((name) => name.trim());
  if (names.every((name) => REVIEWER_NAME.test(name))) return unique(names);
  throw new UsageError(`--require ${quote(list)} is not a list of reviewers' names.`, {
    hint: "Write, for instance, --require claude,codex.",
  });
}
