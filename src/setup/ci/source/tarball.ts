import { gunzipSync } from "node:zlib";
import { Refusal } from "../../../support/errors.ts";
import { readUserFile } from "../../../support/text-file.ts";
import { MEGABYTE, quote } from "../../../support/wording.ts";
import { fillTemplate } from "../fill-template.ts";
import script from "../templates/read-tarball.sh.txt?raw";
import type { TarballSource } from "./source.ts";

/** The repository's copy. Its name has no version, so an upgrade replaces one file and edits no workflow. */
export const TARBALL = ".jaekit/spar-review.tgz";

const MAX_BYTES = 50 * MEGABYTE;
const NEEDED_FILES = ["package/bin/spar.cjs", "package/action.yml"];

export function readTarball(file: string): TarballSource {
  const label = `The tarball ${quote(file)}`;
  const bytes = readUserFile(file, { label, maxBytes: MAX_BYTES });
  const archive = unzip(bytes);
  // Each entry of a tar archive starts with its name, which a NUL ends.
  if (NEEDED_FILES.every((name) => archive?.includes(`${name}\0`))) return { kind: "tarball", bytes };
  throw new Refusal(`${label} is not a package of spar that can run in CI.`, {
    hint: 'Name the file that you installed this version from, or make one with "npm pack" in a clone of spar.',
  });
}

/**
 * Shell lines that write the tarball of the revision `$FROM` to `folder`/spar.tgz. Only the change that brings the job
 * itself may bring the tarball too, and it is told so.
 */
export function readTarballScript(values: { jobFile: string; folder: string; warning: string }): string {
  return fillTemplate(script, { ...values, tarball: TARBALL });
}

function unzip(bytes: Buffer): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch {
    return undefined;
  }
}
