// The secrets that the environment holds. credential-scanner.ts finds those that it does not.

import fs from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { loadCredentialScanner } from "./credential-scanner.ts";
import { maskCredentials } from "./credentials.ts";
import type { Environment } from "./host.ts";

const SECRET_VARIABLE = /(^|_)(KEY|TOKEN|SECRET|PASSWORD)$/;
// A shorter value is no real key, and could be a word of the review.
const MIN_SECRET_LENGTH = 12;
const KEPT_OUTPUT = 8000;
const MAX_PATH_LENGTH = 200;
const MAX_MENTIONS = 200;

/**
 * Puts each secret variable's name in place of its value. Providers echo a rejected key, and tests print settings.
 * A value is left if the text names a path with it that exists in one of `folders`, as a project's key often does.
 */
export function redactSecrets(text: string, env: Environment, folders: readonly string[]): string {
  return secretVariables(env)
    .filter(([, value]) => !isInExistingPath(text, value, folders))
    .reduce((redacted, [name, value]) => redacted.replaceAll(value, `[${name}]`), text);
}

/** Names and values. */
export function secretVariables(env: Environment): [string, string][] {
  return Object.entries(env).flatMap(([name, value = ""]): [string, string][] =>
    SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_LENGTH ? [[name, value]] : [],
  );
}

/**
 * The end of what a program printed in `folder`, without colours and credentials. It is cut last, so that no half of
 * one is left.
 */
export async function recordableOutput(output: string, env: Environment, folder: string): Promise<string> {
  const text = redactSecrets(stripVTControlCharacters(output), env, [folder]);
  return (await withoutCredentials(text)).slice(-KEPT_OUTPUT);
}

/** For a text that is acted on, and so has to keep its samples, such as the URL of a test database. JSON stays valid. */
export async function withoutCredentials(text: string): Promise<string> {
  return text && maskCredentials(text, (await loadCredentialScanner()).find(text));
}

function isInExistingPath(text: string, value: string, folders: readonly string[]): boolean {
  const parts = text.split(value, MAX_MENTIONS);
  return parts.slice(1).some((after, index) => {
    const before = /[^\n"]*$/.exec(parts[index]?.slice(-MAX_PATH_LENGTH) ?? "")?.[0] ?? "";
    const restOfName = /^[\p{L}\p{N}_.-]*/u.exec(after)?.[0].replace(/\.$/, "");
    // A path can hold spaces and brackets, so it may begin at any word.
    const starts = [...`${before}_`.matchAll(/(?<![\p{L}\p{N}_-])./gu)].map((start) => start.index);
    const paths = starts.map((start) => `${before.slice(start)}${value}${restOfName}`);
    return folders.some((folder) => paths.some((each) => fs.existsSync(path.join(folder, each))));
  });
}
