// The one rule for what uncommitted work may bring into a snapshot or a commit. What is committed is the user's doing.

import { isCredentialFile, isCredentialSample, isSampleFile } from "../../support/credentials.ts";
import { blobOf, type ChangedFile, type FileVersion, listChangedFiles } from "../file-versions.ts";
import type { Repo } from "../repository.ts";
import { findIgnoredInTree, findRules, isIgnoring, isRuleFile } from "./ignore-rules.ts";
import { findNewCredentials } from "./new-credentials.ts";

const REGULAR_FILE = "100";

/** A file whose present content goes into no snapshot and no commit of ours. It stays on disk. */
export interface WithheldFile {
  path: string;
  rawPath: string;
  reason: "credential-file" | "credential-inside" | "ignored" | "ignore-rules" | "excluded";
  /** What a snapshot has in its place: the committed version, none, or for `credential-inside` a masked copy. */
  version: FileVersion;
}

/** Tells the new files that reviewers are not to get. Commits still take those. */
export type IsExcluded = (file: string) => boolean;

/** What to withhold of the change from the committed tree `base` to the tree `work`. */
export async function findWithheld(
  repo: Repo,
  base: string,
  work: string,
  isExcluded?: IsExcluded,
): Promise<WithheldFile[]> {
  const changed = base === work ? [] : await listChangedFiles(repo, { base, head: work });
  // A file that was only moved, or only made executable, brings nothing new.
  const committed = new Set(changed.map(({ before }) => blobOf(before)));
  const written = changed.filter(({ after }) => after !== "" && !committed.has(blobOf(after)));
  const added = written.filter(({ before }) => before === "");
  const patterns = await findRules(repo, added);
  const forced = added.filter((file) => isIgnoring(patterns.get(file)) && !isCredentialSample(file.path));
  const rules = changed.filter(({ path }) => isRuleFile(path));
  // A rule such as "!.env.example" lets a sample in on purpose.
  const isNamedSample = (file: ChangedFile) =>
    isSampleFile(file.path) && isSampleFile((patterns.get(file) ?? "").replace(/[!*]/g, ""));
  const unforced = added.filter((file) => !isIgnoring(patterns.get(file)) && !isNamedSample(file));
  const exposed = rules.length > 0 ? await findIgnoredInTree(repo, base, unforced) : [];
  // Once the new rules were committed, the next snapshot would take the files that they expose.
  const exposing = rules.filter(({ path }) => exposed.some((file) => file.path.startsWith(path.replace(/[^/]*$/, ""))));

  // Of two reasons for one file, the later counts.
  const byPath = new Map(
    [
      ...added.filter(({ path }) => isExcluded?.(path)).map(leftOut("excluded")),
      ...[...forced, ...exposed].map(leftOut("ignored")),
      ...added.filter(({ path }) => isCredentialFile(path)).map(leftOut("credential-file")),
      ...exposing.map(leftOut("ignore-rules")),
    ].map((file) => [file.path, file]),
  );
  const others = written.filter(({ path, after }) => !byPath.has(path) && after.startsWith(REGULAR_FILE));
  const holders = (await findNewCredentials(repo, base, others)).map(({ file, masked }) =>
    masked ? { ...leftOut("credential-inside")(file), version: masked } : leftOut("credential-file")(file),
  );
  return [...byPath.values(), ...holders];
}

function leftOut(reason: WithheldFile["reason"]): (file: ChangedFile) => WithheldFile {
  return ({ path, rawPath, before }) => ({ path, rawPath, reason, version: before });
}
