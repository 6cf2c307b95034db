import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../support/errors.ts";
import { type ChangedFile, listChangedFiles } from "./file-versions.ts";
import { splitFields } from "./paths.ts";
import { type BeforeRemoval, putBack } from "./put-back.ts";
import { type Repo, withSignal } from "./repository.ts";
import { askGit, git, gitBytes, tryGit } from "./runner.ts";
import { listWorkingFiles } from "./snapshot.ts";
import type { WithheldFile } from "./withheld/find-withheld.ts";
import { findIgnoredInTree, findRules, isIgnoring, isRuleFile } from "./withheld/ignore-rules.ts";
import { findCredentialHolders, unstageWithheld } from "./withheld/screen.ts";
import { nameWithheld } from "./withheld/wording.ts";

// How the loops keep and undo an implementer's work. Nothing here pushes, moves a branch back or skips a hook.

const HAS_NO_DIFF = ["diff", "--quiet", "--no-ext-diff", "--no-textconv"];
const REMOVE_CREDENTIAL = "Read it from the environment instead. A test can put a fake one together when it runs.";

/**
 * Commits all work, new files included, if there is any. If git or a hook refuses, it returns what they printed.
 * Withheld files are left out, but a credential inside the work refuses it: the rest is not what was tested.
 */
export async function commitAll(
  repo: Repo,
  message: string,
  onWithheld?: (files: WithheldFile[]) => void,
): Promise<{ refusal?: string }> {
  const added = await tryGit(repo, ["add", "--all"]);
  const withheld = await unstageWithheld(repo);
  onWithheld?.(withheld);
  if (added.exitCode !== 0) return { refusal: added.stderr };
  const holders = withheld.filter(({ reason }) => reason === "credential-inside");
  if (holders.length > 0) return { refusal: `There is a credential in ${nameWithheld(holders)}. ${REMOVE_CREDENTIAL}` };
  if ((await askGit(repo, [...HAS_NO_DIFF, "--cached"])) !== undefined) return {};
  const { exitCode, stdout, stderr } = await tryGit(repo, ["commit", "--quiet", "--file=-"], { input: message });
  return exitCode === 0 ? {} : { refusal: `${stdout}${stderr}`.trim() };
}

export interface Restoration {
  /** By default all files. */
  only?: readonly string[];
  /** These paths stay as they are. */
  keep?: readonly string[];
  /** If something was withheld from `source`, the files come from this tree, which `treeWithWithheld` has made of it. */
  real?: string;
  beforeRemoval?: BeforeRemoval;
}

/**
 * Makes the files what they were in `source`, deleting newer ones. What the rules of `source` ignore stays as it is:
 * under later rules, a user's ignored file could pass for new, and a new one be hidden.
 * Files with credentials stay too, because no commit holds a copy of them.
 */
export async function restoreFiles(
  repo: Repo,
  source: string,
  { only = ["."], keep = [], real = source, beforeRemoval }: Restoration = {},
): Promise<void> {
  const uncancelled = withSignal(repo, undefined);
  const holders = [...(await findCredentialHolders(uncancelled)), ...(await findHidden(uncancelled, source, real))];
  const paths = [
    "--",
    ...only.map((path) => `:(literal)${path}`),
    ...[...keep, ...holders.map(({ path }) => path)].map((path) => `:(exclude,literal)${path}`),
  ];
  return toTheEnd(async () => {
    await restoreUnderOwnRules(uncancelled, real, paths, real === source ? undefined : source, beforeRemoval);
    if (real !== source) await unstageWithheld(uncancelled);
  });
}

/** The files on disk that were left out of `source` and that git now ignores, so that no screening sees them. */
async function findHidden(repo: Repo, source: string, real: string): Promise<ChangedFile[]> {
  const held = (await listChangedFiles(repo, { base: source, head: real })).filter(({ before }) => before === "");
  const rules = await findRules(
    repo,
    held.filter(({ path }) => !isRuleFile(path) && existsSync(join(repo.root, path))),
  );
  return held.filter((file) => isIgnoring(rules.get(file)));
}

/** What the tree `otherRules` ignores stays too. */
async function restoreUnderOwnRules(
  repo: Repo,
  source: string,
  paths: readonly string[],
  otherRules: string | undefined,
  beforeRemoval: BeforeRemoval | undefined,
): Promise<void> {
  const remove = (newFiles: readonly string[]) => putBack(repo, { source, pathspec: paths, newFiles }, beforeRemoval);
  // The tracked files come first, so that the rules of `source` decide about the rest.
  await remove([]);
  for (const removedRules = new Set<string>(); ; ) {
    const listed = await listWorkingFiles(repo, paths);
    const files = otherRules ? await withoutIgnored(repo, otherRules, listed) : listed;
    // Removes new ignore files one by one, the outermost first, because it may be all that exposes the ones below it.
    const [rules] = files
      .filter((file) => isRuleFile(file) && !removedRules.has(file))
      .sort((a, b) => a.length - b.length);
    if (rules === undefined) {
      if (files.length === 0) return;
      // Looks again, because the rules that were just undone may have hidden a file with credentials.
      const holders = (await findCredentialHolders(repo)).map(({ rawPath }) => rawPath);
      const unwanted = files.filter((file) => !holders.includes(file));
      return unwanted.length > 0 ? remove(unwanted) : undefined;
    }
    removedRules.add(rules);
    await remove([rules]);
  }
}

async function withoutIgnored(repo: Repo, tree: string, rawPaths: readonly string[]): Promise<string[]> {
  const files = rawPaths.map((rawPath) => ({ rawPath, path: Buffer.from(rawPath, "latin1").toString() }));
  const ignored = new Set(await findIgnoredInTree(repo, tree, files));
  return files.filter((file) => !ignored.has(file)).map(({ rawPath }) => rawPath);
}

/** Those of the paths whose files differ from `source`. */
export async function listDiffering(repo: Repo, source: string, paths: readonly string[]): Promise<string[]> {
  const list = (...args: string[]) =>
    gitBytes(repo, ["--literal-pathspecs", ...args, "--", ...paths]).then(splitFields);
  if (paths.length === 0) return [];
  const [changed, untracked] = await Promise.all([
    list("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", source),
    list("ls-files", "-z", "--others", "--exclude-standard"),
  ]);
  return [...new Set([...changed, ...untracked])];
}

/** Refuses if git has no author or committer, before an implementer is paid for work that cannot be committed. */
export async function refuseMissingIdentity(repo: Repo): Promise<void> {
  const answers = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => tryGit(repo, ["var", `GIT_${role}_IDENT`])));
  if (answers.every(({ exitCode }) => exitCode === 0)) return;
  throw new Refusal("git does not know who you are, so the work could not be committed.", {
    hint: "Set user.name and user.email with git config.",
  });
}

/** Fails as a checkpoint would, on a lock that a killed git has left or a nested repository with no commit. */
export async function refuseUnaddableTree(repo: Repo): Promise<void> {
  await git(repo, ["add", "--all", "--dry-run"]);
}

/** Runs steps that must not be left half done. Ctrl-C in a terminal also reaches git itself, so they get a second try. */
function toTheEnd(steps: () => Promise<void>): Promise<void> {
  return steps().catch(steps);
}
