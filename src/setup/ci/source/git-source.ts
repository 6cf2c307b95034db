import type { GitSource } from "./source.ts";

export const GITHUB_HOST = "github.com";

const SHORTHAND = /^(\w[\w-]*\/[\w.-]+)@([^@:]+)$/;
const SCP_STYLE = /^([^/:]+):(?!\/\/)\/?/;
// These go into YAML and a shell unquoted. A host without a dot is an alias in someone's ssh configuration.
const HOST = /^[\w.-]+\.[a-z]+(:\d+)?$/;
const WORDS = /^\w[\w.+-]*(\/[\w.+-]+)*$/;

/** Reads `OWNER/REPO@REF`, or an https or ssh address with `#REF`. CI has no ssh key, so it will use https for both. */
export function parseGitSource(text: string): GitSource | undefined {
  const address = text
    .replace(SHORTHAND, `https://${GITHUB_HOST}/$1#$2`)
    .replace(/^git\+/, "")
    .replace(SCP_STYLE, "ssh://$1/");
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  const host = { "https:": url.host, "ssh:": url.hostname.toLowerCase() }[url.protocol] ?? "";
  const path = url.pathname.slice(1).replace(/(\.git)?\/?$/, "");
  const ref = url.hash.slice(1);
  return HOST.test(host) && WORDS.test(path) && WORDS.test(ref) ? { kind: "git", host, path, ref } : undefined;
}

export function isGitHubShorthand(text: string): boolean {
  return SHORTHAND.test(text);
}

/** As a workflow's `uses` has it. */
export function actionOf({ path, ref }: GitSource): string {
  return `${path}@${ref}`;
}

export function npmAddressOf({ host, path, ref }: GitSource): string {
  return `git+https://${host}/${path}.git#${ref}`;
}
