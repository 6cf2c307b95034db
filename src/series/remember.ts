import fs from "node:fs";
import path from "node:path";
import type { AppealOutput } from "../formats/schemas/command-output.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { findExposure } from "../git/ignored.ts";
import type { Repo } from "../git/repository.ts";
import { outcomeOf } from "../ledger/appeals.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { formatLesson, LESSONS_FILE, LESSONS_INTRODUCTION } from "../packet/lessons.ts";
import { loadCredentialScanner } from "../support/credential-scanner.ts";
import { ignoreUserError, Refusal } from "../support/errors.ts";
import { resolveSymlinks, writeFileAtomic } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { MAX_DOCUMENT_BYTES, readTextFile } from "../support/text-file.ts";

/** Checks that a rejection can be added to the project's lessons, and returns the function that adds it. */
export function prepareLesson(
  repo: Repo,
  finding: Finding,
  { evidence, user_quote }: Pick<LedgerLine, "evidence" | "user_quote">,
  host: Host,
): () => Promise<void> {
  const file = path.join(repo.root, LESSONS_FILE);
  if (finding.path === "") {
    throw new Refusal(`${finding.id} names no file, so there is no path to remember it for.`, {
      hint: `Leave out --remember, and add an entry to ${LESSONS_FILE} yourself.`,
    });
  }
  // A repository must not be able to have spar write elsewhere.
  if (resolveSymlinks(file) !== file || fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new Refusal(`${LESSONS_FILE} is reached through a symlink.`, {
      hint: "Make it a plain file, or leave out --remember.",
    });
  const before = readLessons(file);
  return async () => {
    // The file is to be committed, and a claim may quote a credential.
    const { mask } = await loadCredentialScanner();
    const entry = formatLesson({
      path: finding.path,
      claim: mask(finding.claim),
      reason: mask(evidence ?? user_quote ?? ""),
    });
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (!before.includes(entry)) writeFileAtomic(file, `${before.trimEnd()}\n\n${entry}`, 0o644);
    const isIgnored = !(await findExposure(host.env, file, "file"));
    host.notify(
      `The rejection is in ${LESSONS_FILE}${isIgnored ? ", which git ignores here" : ""}. Reviewers get it once it is committed and merged.`,
    );
  };
}

/** Tells of each lesson whose rejection has just lost its appeal. The file is the user's, so it is left as it is. */
export async function pointOutRefutedLessons(
  repo: Repo,
  { findings }: RecordedRound,
  appeals: AppealOutput["appeals"],
  host: Host,
): Promise<void> {
  const lost = findings.filter(({ id }) => appeals.some((each) => each.finding === id && outcomeOf(each) === "lost"));
  if (lost.length === 0) return;
  const { mask } = await loadCredentialScanner();
  const lessons = await Promise.resolve(path.join(repo.root, LESSONS_FILE)).then(readLessons).catch(ignoreUserError);
  for (const { id, path: file, claim } of lost) {
    if (lessons?.includes(formatLesson({ path: file, claim: mask(claim), reason: "" }).trimEnd()))
      host.notify(
        `${LESSONS_FILE} still tells reviewers that ${id} was rejected. Delete that entry, as the appeal is lost.`,
      );
  }
}

function readLessons(file: string): string {
  return fs.existsSync(file)
    ? readTextFile(file, { label: LESSONS_FILE, maxBytes: MAX_DOCUMENT_BYTES })
    : LESSONS_INTRODUCTION;
}
