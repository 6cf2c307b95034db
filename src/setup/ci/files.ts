import fs from "node:fs";
import path from "node:path";
import { MAX_CONFIG_BYTES } from "../../config/toml-file.ts";
import { ignoreUserError, Refusal } from "../../support/errors.ts";
import { ifExists } from "../../support/files.ts";
import { readTextFile } from "../../support/text-file.ts";
import { quote } from "../../support/wording.ts";

export interface PlannedFile {
  /** From the top of the repository. */
  path: string;
  content: string | Buffer;
  /** Only a `new` file is written. One that is `ready` needs nothing, and any `other` is the user's to change. */
  state: "new" | "ready" | "other";
  /** What the user has to add to an `other` file that holds more than our part. */
  addition?: string;
}

/** `addition` is for a file that we share with the user: what it lacks if it exists, which may be nothing. */
export function planFile(root: string, file: string, content: string | Buffer, addition?: string): PlannedFile {
  const entry = findEntry(root, file);
  if (!entry) return { path: file, content, state: "new" };
  const isSame =
    typeof content === "string"
      ? readExisting(root, file) === content
      : entry.isFile() && fs.readFileSync(path.join(root, file)).equals(content);
  return isSame || addition === ""
    ? { path: file, content, state: "ready" }
    : { path: file, content, state: "other", addition };
}

/** Undefined unless it is a regular file that holds text. */
export function readExisting(root: string, file: string): string | undefined {
  if (!findEntry(root, file)?.isFile()) return undefined;
  try {
    return readTextFile(path.join(root, file), { label: file, maxBytes: MAX_CONFIG_BYTES });
  } catch (error) {
    return ignoreUserError(error);
  }
}

export function writeNewFile(root: string, { path: file, content }: PlannedFile): void {
  const target = path.join(root, file);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, content, { flag: "wx" });
}

/** Follows no symlink. A linked folder may lead out of the repository, and git commits nothing that lies behind one. */
export function findEntry(root: string, file: string): fs.Stats | undefined {
  const folder = path.dirname(file);
  if (folder !== "." && findEntry(root, folder)?.isDirectory() === false)
    throw new Refusal(`${quote(folder)} is a symlink or a file, so nothing in it could be committed.`, {
      hint: "Make it a real folder, then run the command again.",
    });
  return ifExists(() => fs.lstatSync(path.join(root, file)));
}
