import fs from "node:fs";
import path from "node:path";
import { unique } from "../support/collections.ts";
import type { Host } from "../support/host.ts";
import type { Repo } from "./repository.ts";
import { type GitPlace, gitEnvironment, tryGit } from "./runner.ts";

const INCLUDE = /^include(if\..*)?\.path$/s;
const NAMES_CREDENTIAL_FILE = /^http\.(.*\.)?(cookiefile|sslkey)$/s;
const HELPER = /^credential\.(.*\.)?helper$/s;
const HELPER_FILE = /--(?:file|socket)[= ]+((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;])+)/;
/** Matches `key=value` where the setting itself is a credential: a header, or a login in a URL or a helper's script. */
const HOLDS_CREDENTIAL = /^http\.(.*\.)?extraheader=|https?:\/\/[^/\s]+@|^credential\..*password=/s;

interface Setting {
  /** Absent for a setting from the environment. */
  file?: string;
  key: string;
  value: string;
}

/**
 * The files where git's configuration may keep a credential: all that it includes, under any condition and at any
 * depth, those that it names as a store, and those that hold one themselves.
 */
export async function listCredentialFiles(repo: Repo | undefined, host: Host): Promise<string[]> {
  const place = repo ?? { root: host.cwd, env: gitEnvironment(host.env), signal: host.signal };
  const settings = await listSettings(place, []);
  const included = new Set<string>();
  const others: string[] = [];
  // The loop also reaches the settings that it appends.
  for (const { file, key, value } of settings) {
    if (file && HOLDS_CREDENTIAL.test(`${key}=${value}`)) others.push(file);
    const store = NAMES_CREDENTIAL_FILE.test(key) ? value : HELPER.test(key) && fileOfHelper(value, host);
    if (store) others.push(path.resolve(place.root, await expandPath(place, store)));
    if (!INCLUDE.test(key)) continue;
    // Not path.resolve, which would undo a `..` before the symlink ahead of it is followed.
    const named = await expandPath(place, value);
    const target = path.isAbsolute(named) ? named : `${path.dirname(file ?? "")}/${named}`;
    const real = isHideable(target) ? fs.realpathSync.native(target) : undefined;
    if (!real || included.has(real)) continue;
    included.add(real);
    settings.push(...(await listSettings(place, ["--file", target])));
  }
  return unique([...included, ...others.filter(isHideable)]);
}

/** A file that git cannot parse has no settings to follow. */
async function listSettings(place: GitPlace, source: readonly string[]): Promise<Setting[]> {
  const { stdout } = await tryGit(place, ["config", ...source, "--no-includes", "--show-origin", "--null", "--list"]);
  const entries = stdout.toString().matchAll(/(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g);
  return [...entries].map(([, file, key = "", value = ""]) => ({
    file: file && path.resolve(place.root, file),
    key,
    value,
  }));
}

/** A helper is a shell line, such as `store --file "$HOME/my tokens"`. */
function fileOfHelper(line: string, { env }: Host): string | undefined {
  return HELPER_FILE.exec(line)?.[1]?.replace(
    /\\(.)|\$\{?(\w+)\}?|["']/g,
    (_, escaped?: string, variable?: string) => escaped ?? env[variable ?? ""] ?? "",
  );
}

/** Has git expand `~`, `~user` and `%(prefix)`. */
async function expandPath(place: GitPlace, value: string): Promise<string> {
  if (!/^[~%]/.test(value)) return value;
  const { stdout } = await tryGit(place, ["-c", `spar.path=${value}`, "config", "--type=path", "spar.path"]);
  return stdout.toString().replace(/\n$/, "");
}

/** A file or a helper's socket. A setting may also name /dev/null, or nothing that exists. */
function isHideable(target: string): boolean {
  const stats = fs.existsSync(target) ? fs.statSync(target) : undefined;
  return stats !== undefined && (stats.isFile() || stats.isSocket());
}
