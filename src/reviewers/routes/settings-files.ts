import fs from "node:fs";
import path from "node:path";
import { parseTomlFile } from "../../config/toml-file.ts";
import { errorMessage, isMissingPath, Refusal } from "../../support/errors.ts";
import type { Environment } from "../../support/host.ts";
import { asObject, isPlainObject, type JsonObject } from "../../support/json.ts";
import { decodeText, readUserFile } from "../../support/text-file.ts";
import { isBlank, MEGABYTE } from "../../support/wording.ts";

// These read a vendor CLI's own files. A missing one is empty. One that cannot be read may name a gateway, so it is refused.

const MAX_SETTINGS_BYTES = 128 * MEGABYTE;
const CORRECT_IT = "Correct that file. Until then spar cannot tell where your code may go.";

export function readJsonSettings(file: string, parse: (text: string) => unknown = JSON.parse): JsonObject {
  return parseJsonSettings(readTextSettings(file), file, parse);
}

export function readTextSettings(file: string): string {
  return decodeText(readSettings(file), file);
}

export function parseJsonSettings(text: string, source: string, parse: (text: string) => unknown): JsonObject {
  try {
    const settings = isBlank(text) ? {} : parse(text);
    if (isPlainObject(settings)) return settings;
  } catch {
    // The parser's message quotes the file, which may hold a key.
  }
  throw invalidSettings(`${source} is not a valid JSON object.`);
}

export function readTomlSettings(file: string): JsonObject {
  const bytes = readSettings(file);
  try {
    return asObject(parseTomlFile(file, bytes).data);
  } catch (error) {
    throw invalidSettings(`${errorMessage(error)}.`);
  }
}

/** Reads a .env file as the CLIs do: as UTF-8, whatever it holds. To see other variables than they do would be unsafe. */
export async function readVariablesFile(file: string): Promise<Environment> {
  const { parse } = await import("dotenv");
  return isFolder(file) ? {} : parse(readSettings(file));
}

export function mergeTables(lower: JsonObject, upper: JsonObject): JsonObject {
  const merged = Object.entries(upper).map(([key, value]) => [
    key,
    isPlainObject(value) ? mergeTables(asObject(lower[key]), value) : value,
  ]);
  return { ...lower, ...Object.fromEntries(merged) };
}

export function invalidSettings(message: string): Refusal {
  return new Refusal(message, { hint: CORRECT_IT });
}

/** A CLI would look for a relative folder where it runs, which is among the files under review. */
export function refuseRelativeFolder(env: Environment, name: string): void {
  const folder = env[name];
  if (folder && !path.isAbsolute(folder))
    throw new Refusal(`${name} is a relative path.`, { hint: "Set it to an absolute one." });
}

function readSettings(file: string): Buffer {
  return isAbsent(file) ? Buffer.alloc(0) : readUserFile(file, { label: file, maxBytes: MAX_SETTINGS_BYTES });
}

/** A dangling symlink, or a file in a folder that cannot be entered, is not known to be absent. */
function isAbsent(file: string): boolean {
  try {
    fs.lstatSync(file);
    return false;
  } catch (error) {
    return isMissingPath(error);
  }
}

/** `.env` is also a usual name for a Python environment. */
function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/`);
}
