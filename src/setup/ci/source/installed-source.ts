import path from "node:path";
import { findPublishedHead } from "../../../git/published-head.ts";
import { findRepository } from "../../../git/repository.ts";
import { readFileIfExists } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import { asObject, asText, parseJson } from "../../../support/json.ts";
import { parseGitSource } from "./git-source.ts";
import type { GitSource } from "./source.ts";

/** The repository and commit that the package in this folder came from, if that is on record. */
export async function findInstalledSource(packageRoot: string, host: Host): Promise<GitSource | undefined> {
  return parseGitSource((await readClone(packageRoot, host)) ?? readNpmRecord(packageRoot));
}

async function readClone(packageRoot: string, host: Host): Promise<string | undefined> {
  const repo = await findRepository(host, packageRoot);
  // A repository further up, such as nvm's or the user's project, is not spar's.
  const head = "root" in repo && repo.root === packageRoot ? await findPublishedHead(repo) : undefined;
  return head && `${head.url}#${head.commit}`;
}

/** npm keeps this record for a project's packages and for npx, and none for a global installation. */
function readNpmRecord(packageRoot: string): string {
  const lock = parseJson(readFileIfExists(path.join(packageRoot, "../.package-lock.json"))?.toString() ?? "");
  const entry = asObject(asObject(lock).packages)[`node_modules/${path.basename(packageRoot)}`];
  const resolved = asText(asObject(entry).resolved);
  return resolved.startsWith("git+") ? resolved : "";
}
