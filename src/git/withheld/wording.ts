import { groupBy } from "../../support/collections.ts";
import { countOf, quote } from "../../support/wording.ts";
import type { WithheldFile } from "./find-withheld.ts";

const MAX_NAMED = 8;

const REASONS: Record<WithheldFile["reason"], string> = {
  "credential-file": "Held back, because it looks like a file of credentials",
  "credential-inside": "A credential is masked for reviewers, and has to be removed before a commit",
  ignored: "Held back, because git is meant to ignore it",
  "ignore-rules": "Held back until you commit it yourself, because its change exposes ignored files",
  excluded: "Held back, because it is new and the project excludes it",
};

/** A sentence for each reason, with its files. */
export function describeWithheld(files: readonly WithheldFile[]): string[] {
  return [...groupBy(files, ({ reason }) => REASONS[reason])].map(([why, group]) => `${why}: ${nameWithheld(group)}.`);
}

export function nameWithheld(files: readonly WithheldFile[]): string {
  const named = files.slice(0, MAX_NAMED).map(({ path }) => quote(path));
  const more = files.length > MAX_NAMED ? ` and ${countOf(files.length - MAX_NAMED, "more file")}` : "";
  return `${named.join(", ")}${more}`;
}

/** Stays the same while a file is withheld for one reason, so that it is named only once. */
export function withheldKey({ path, reason }: WithheldFile): string {
  return JSON.stringify([reason, path]);
}
