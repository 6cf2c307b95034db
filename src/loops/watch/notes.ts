import path from "node:path";
import { workingTreeFiles } from "../../config/project-files.ts";
import { type Document, projectDocuments } from "../../packet/documents.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { quote } from "../../support/wording.ts";

const MAX_NOTE_BYTES = 200_000;

/** Reads a file of the working tree, if it exists. One that cannot be used is left out, with a notice that ends in `effect`. */
export async function readOptionalNote(
  root: string,
  file: string,
  host: Host,
  effect: string,
): Promise<Document | undefined> {
  const label = quote(path.relative(root, path.resolve(root, file)));
  try {
    const found = await workingTreeFiles(root)(file, { label, maxBytes: MAX_NOTE_BYTES });
    return found && projectDocuments(root, [found])[0];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    host.notify(`${error.message} ${effect}`);
    return undefined;
  }
}
