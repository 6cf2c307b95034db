import path from "node:path";
import { Refusal } from "../../support/errors.ts";
import { isInside, resolveSymlinks } from "../../support/files.ts";
import type { Environment, Host } from "../../support/host.ts";

/**
 * Where the user's own set-up sends a CLI's requests, and what the CLI needs to get there. A reviewer runs with the
 * user's settings off, so this part of them, and no other, is handed back to it.
 */
export interface Route {
  /** Who receives the code, in words that hold no secret. */
  recipient: string;
  /** Set if the route holds the CLI to one model, which the user's settings for the CLI may have chosen. */
  model?: string;
  /** The CLI's whole environment. */
  env: Environment;
  /** Other users of the machine can see arguments, so they hold no secret. */
  args?: string[];
  /** Settings that may hold secrets. They go in a temporary file, which `flag` names to the CLI. */
  privateFile?: { flag: string; content: string };
  /** A temporary folder with these files, which `variables` name to the CLI in place of the user's own folders. */
  standInFolder?: { variables: string[]; files: Record<string, string> };
  /** Credential files that the sandbox would otherwise hide. */
  readable?: string[];
  /** Values to keep out of records, beside those whose variable's name gives them away. */
  secrets?: string[];
  /** The shell line with which the CLI fetches its key. */
  keyCommand?: string;
  /** Set if the route does not use the CLI's own login. `missing` names a variable that it needs in its place. */
  ownKey?: { missing?: string };
}

export interface RouteRequest extends Pick<Host, "home" | "env"> {
  access: "read" | "write";
  /** For a CLI with many providers, the model decides the route. */
  model?: string;
  /** The size of the packet. Before there is one, the most that it may have. */
  packetBytes?: number;
  /** Where the CLI will run. */
  cwd: string;
  /** The working tree under review. No file in it chooses a route. */
  repoRoot: string | undefined;
  /** Where the user started spar, and so where they would start the CLI. */
  startedIn: string;
  /** Keeps the variables that this agent may see. */
  visible(env: Environment): Environment;
}

/** A name of a header or URL parameter that suggests a credential. */
export const CREDENTIAL_NAME = /key|token|secret|pass|auth|cred|cookie|sig|^code$/i;

/** A URL without its login, path and query, any of which can hold a key. */
export function describeAddress(url: string): string {
  return (URL.canParse(url) && new URL(url).host) || "an address that is not a valid URL";
}

/** The credential in a header, if it seems to hold one. A plain name, such as a team's, may be a word of the review. */
export function secretsInHeader(name: string, value: string): string[] {
  return CREDENTIAL_NAME.test(name) || /\d/.test(value) ? value.trim().split(/\s+/).slice(-1) : [];
}

/** The credentials in variables that hold a list of headers, a URL with a password, or a bearer token. */
export function secretsInVariables(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (/BEARER_TOKEN|PASSPHRASE/.test(name)) return [value];
    if (!name.endsWith("_CUSTOM_HEADERS")) return URL.canParse(value) ? [new URL(value).password] : [];
    return [...value.matchAll(/([\w-]+):([^\n,]+)/g)].flatMap(([, header = "", text = ""]) =>
      secretsInHeader(header, text),
    );
  });
}

/** The folders from where spar was started up to the root of the working tree, nearest first. */
export function projectFolders({ repoRoot, startedIn }: Pick<RouteRequest, "repoRoot" | "startedIn">): string[] {
  if (!repoRoot) return [];
  const folder = resolveSymlinks(startedIn);
  if (folder === repoRoot || !isInside(repoRoot, folder)) return [repoRoot];
  return [folder, ...projectFolders({ repoRoot, startedIn: path.dirname(folder) })];
}

/** For a user whose only route is in the repository. To obey it is unsafe, and so is to send the code elsewhere. */
export function routeInRepository(file: string, recipient: string, hint: string): Refusal {
  return new Refusal(`${file} sends code to ${recipient}, but a project's file cannot choose a route.`, {
    hint,
  });
}
