import path from "node:path";
import { Refusal, UsageError } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { VERSION } from "../../../support/version.ts";
import { findEntry } from "../files.ts";
import type { ForgeName } from "../forge-setup.ts";
import { GITHUB_HOST, isGitHubShorthand, parseGitSource } from "./git-source.ts";
import { findInstalledSource } from "./installed-source.ts";
import type { GitSource, SparSource } from "./source.ts";
import { readTarball, TARBALL } from "./tarball.ts";

export interface SourceRequest {
  forge: ForgeName;
  /** The value of --source. */
  source?: string;
  /** The folder of the running package. */
  packageRoot: string;
  /** Absent if there is nobody to ask. */
  ask?(question: string): Promise<string | undefined>;
}

const REPOSITORY_FORMS = { github: "OWNER/REPO@REF", gitlab: "https://HOST/PATH.git#REF" };
const TARBALL_FORM = `path/to/spar-review-${VERSION}.tgz`;

/** Never guesses a name on npm or GitHub: whoever owns that name would get to run code in the user's CI. */
export async function chooseSource(request: SourceRequest, root: string, host: Host): Promise<SparSource> {
  const { forge, source, packageRoot, ask } = request;
  if (source !== undefined) return readSource(source, forge, host);
  if (findEntry(root, TARBALL)?.isFile()) return readTarball(path.join(root, TARBALL));
  const installed = await findInstalledSource(packageRoot, host);
  if (installed && canUse(forge, installed)) return installed;
  const answer = await ask?.(`Where should CI get spar? Give ${REPOSITORY_FORMS[forge]}, or ${TARBALL_FORM}`);
  if (answer?.trim()) return readSource(answer.trim(), forge, host);
  throw new Refusal("spar knows of no published commit of itself that CI could install.", { hint: sourceHint(forge) });
}

function readSource(text: string, forge: ForgeName, { cwd, home }: Host): SparSource {
  // No shell has expanded an answer, or the value in --source=~/FILE.
  if (/\.(tgz|tar\.gz)$/.test(text) && !text.includes("://"))
    return readTarball(text.startsWith("~/") ? path.join(home, text.slice(2)) : path.resolve(cwd, text));
  // A GitLab team may mean its own group, whose name on GitHub can be a stranger's.
  if (forge === "gitlab" && isGitHubShorthand(text))
    throw new UsageError("The source names no host.", { hint: sourceHint(forge) });
  const source = parseGitSource(text);
  if (source && canUse(forge, source)) return source;
  // The value is not repeated, because an address may hold a password.
  const problem = source
    ? "is not a repository on GitHub"
    : "is neither a repository with a tag or commit, nor a tarball";
  throw new UsageError(`The source ${problem}.`, { hint: sourceHint(forge) });
}

function canUse(forge: ForgeName, { host, path }: GitSource): boolean {
  return forge === "gitlab" || (host === GITHUB_HOST && path.split("/").length === 2);
}

function sourceHint(forge: ForgeName): string {
  return `Pass --source ${REPOSITORY_FORMS[forge]} for a repository that holds spar, or --source ${TARBALL_FORM} to keep a copy in this one. "npm pack" makes that file in a clone of spar.`;
}
