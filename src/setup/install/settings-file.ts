import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { errorMessage, Refusal } from "../../support/errors.ts";
import { statIfExists } from "../../support/files.ts";
import { isPlainObject, type JsonObject } from "../../support/json.ts";
import { decodeText, MAX_DOCUMENT_BYTES, readUserFile } from "../../support/text-file.ts";
import { isBlank } from "../../support/wording.ts";
import { type InstallChange, isSymlink } from "./changes.ts";

export interface SettingsFile {
  file: string;
  settings: JsonObject;
  /** As it was saved, for its indentation and line ends. */
  text: string;
}

export function readSettingsFile(agentFolder: string): SettingsFile {
  const file = path.join(agentFolder, "settings.json");
  if (!statIfExists(file)) return { file, settings: {}, text: "" };
  const bytes = readUserFile(file, { label: file, maxBytes: MAX_DOCUMENT_BYTES });
  return { file, settings: parseSettings(decodeText(bytes, file), file), text: bytes.toString() };
}

/** What it takes for the file to hold `wanted`. One that would hold nothing goes. */
export function changeSettings(
  { file, settings, text }: SettingsFile,
  wanted: JsonObject,
  note: string,
): InstallChange[] {
  if (isDeepStrictEqual(settings, wanted)) return [];
  if (Object.keys(wanted).length === 0 && !isSymlink(file))
    return [{ action: "remove", file, ownFolders: [], note: "nothing else was in it" }];
  const json = `${JSON.stringify(wanted, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  return [{ action: "write", file, content: text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json, note }];
}

function parseSettings(text: string, file: string): JsonObject {
  const refuse = (problem: string) =>
    new Refusal(`${file} ${problem}.`, { hint: "Put that right, then run the command again. Nothing was changed." });
  let settings: unknown;
  try {
    settings = isBlank(text) ? {} : JSON.parse(text);
  } catch (error) {
    // V8's message may quote the file, which can hold keys.
    const position = /position (\d+)/.exec(errorMessage(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw refuse(`is not valid JSON${where} (comments and trailing commas are not allowed)`);
  }
  if (!isPlainObject(settings)) throw refuse("does not hold a JSON object");
  const { hooks = {} } = settings;
  if (!isPlainObject(hooks) || !Object.values(hooks).every(Array.isArray))
    throw refuse('has "hooks" that are not one list for each event');
  return settings;
}
