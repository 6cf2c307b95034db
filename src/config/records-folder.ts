import path from "node:path";
import { ignoreUserError, Refusal } from "../support/errors.ts";
import { resolveSymlinks, statIfExists } from "../support/files.ts";
import { asObject } from "../support/json.ts";
import { readUserFile } from "../support/text-file.ts";
import { quote } from "../support/wording.ts";
import { PROJECT_CONFIG } from "./project-config.ts";
import { RECORDS_KEY_HINT, recordsKeyProblem } from "./records-key.ts";
import { MAX_CONFIG_BYTES, parseTomlFile } from "./toml-file.ts";

export const RECORDS_FOLDER = "docs/reviews";

// A command asks for the folder many times, and parsing the file each time would slow its start.
let lastRead: { bytes: Buffer; records: unknown } | undefined;

/** The folder of a working tree's series. Every command goes by that tree's own file, so all agree on the place. */
export function recordsFolderOf(root: string): string {
  const name = readRecordsKey(root);
  const folder = resolveSymlinks(path.join(root, name ?? RECORDS_FOLDER));
  const problem = name !== undefined && placeProblem(root, folder);
  if (!problem) return folder;
  throw new Refusal(`${PROJECT_CONFIG}: records ${quote(name)} ${problem}.`, { hint: RECORDS_KEY_HINT });
}

/** A broken file or value names no folder. Whoever needs the policy refuses it, and `verify` and `pull` do not. */
function readRecordsKey(root: string): string | undefined {
  const file = path.join(root, PROJECT_CONFIG);
  try {
    const bytes = readUserFile(file, { label: PROJECT_CONFIG, maxBytes: MAX_CONFIG_BYTES });
    if (!lastRead?.bytes.equals(bytes))
      lastRead = { bytes, records: asObject(parseTomlFile(PROJECT_CONFIG, bytes).data).records };
    const { records } = lastRead;
    return typeof records === "string" && !recordsKeyProblem(records) ? records : undefined;
  } catch (error) {
    return ignoreUserError(error);
  }
}

function placeProblem(root: string, folder: string): string | undefined {
  if (recordsKeyProblem(path.relative(root, folder))) return `is a link to ${folder}, where records cannot be kept`;
  for (let part = folder; part !== root; part = path.dirname(part))
    if (statIfExists(part)?.isDirectory() === false) return `cannot be a folder, as ${part} is a file`;
  return undefined;
}
