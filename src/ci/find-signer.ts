import { committedFiles } from "../config/project-files.ts";
import { readRef } from "../git/refs.ts";
import type { Repo } from "../git/repository.ts";
import { checkSignature } from "../git/signatures.ts";
import type { Series } from "../ledger/series.ts";
import { type Redact, redactorFor } from "../ledger/sharing/machine-paths.ts";
import { sharedFormOf } from "../ledger/sharing/merge.ts";
import { MalformedRef, readRefRecords } from "../ledger/sharing/read-ref.ts";
import { type Records, recordsOf } from "../ledger/sharing/records.ts";
import { sharedRefOf } from "../series/series-ref.ts";
import { Refusal } from "../support/errors.ts";
import { digestOf } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { decodeText, MAX_DOCUMENT_BYTES } from "../support/text-file.ts";
import { quote, shortId } from "../support/wording.ts";

export type Vouching = { signer: string; problem?: undefined } | { signer?: undefined; problem: string };

/** Who vouches for exactly these records, of the signers that a file names at the base commit. */
export async function findSigner(
  repo: Repo,
  series: Series,
  { file, base }: { file: string; base: string },
  host: Host,
): Promise<Vouching> {
  const allowed = await readAllowedSigners(repo, file, base);
  const ref = await sharedRefOf(repo, { path: series.folder, kind: "folder" });
  const tip = await readRef(repo, ref);
  if (!tip) return { problem: `the records are not signed: this clone has no ${ref}; run spar pull` };
  const signature = await checkSignature(repo, tip, allowed);
  if (signature.kind !== "allowed") {
    const how = signature.kind === "none" ? "is not signed" : `is not validly signed by anyone in ${file}`;
    return { problem: `the tip of ${ref} ${how}; an allowed signer has to run spar push --sign` };
  }
  const own = recordsOf(series);
  const rounds = own.rounds.map(({ round }) => round);
  const redact = await redactorFor(rounds, { root: repo.root, home: host.home });
  try {
    if (areSame(own, await readRefRecords(repo, tip), redact)) return { signer: signature.signer };
    return { problem: `the records are not exactly those that ${signature.signer} signed in ${ref}` };
  } catch (error) {
    if (error instanceof MalformedRef) return { problem: `${ref} is malformed: ${error.message}` };
    throw error;
  }
}

async function readAllowedSigners(repo: Repo, file: string, base: string): Promise<string> {
  const label = `--allowed-signers ${quote(file)}`;
  const found = await committedFiles(repo, base)(file, { label, maxBytes: MAX_DOCUMENT_BYTES });
  if (found) return decodeText(found.bytes, label);
  throw new Refusal(`${label} is not a file of the base commit ${shortId(base)}.`, {
    hint: "It is read there, so that no pull request can add its own signer. Merge the file first.",
  });
}

/** What was written on this machine still has what pushing took out, and what 0.1.0 signed still has its credentials. */
function areSame(own: Records, signed: Records, redact: Redact): boolean {
  const matches = (theirs: unknown, ...forms: unknown[]) =>
    forms.some((form) => digestOf(redact(form)) === digestOf(redact(theirs)));
  const signedRounds = new Map(signed.rounds.map((shared) => [shared.name, shared]));
  return (
    own.rounds.length === signed.rounds.length &&
    own.rounds.every((mine) => matches(signedRounds.get(mine.name) ?? null, mine, sharedFormOf(mine, redact))) &&
    matches(signed.extensions, own.extensions) &&
    matches(signed.restarts, own.restarts)
  );
}
