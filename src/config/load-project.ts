import path from "node:path";
import { listTrackedFiles } from "../git/ignored.ts";
import type { Repo } from "../git/repository.ts";
import { listTree } from "../git/trees.ts";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";
import { loadProjectConfig, PROJECT_CONFIG, type ProjectConfig } from "./project-config.ts";
import { committedFiles, workingTreeFiles } from "./project-files.ts";

/** The project's file in the working tree, or at a commit. Outside a repository there are only the defaults. */
export async function loadProject(
  repo: Repo | undefined,
  commit?: string,
  documentsAt = commit,
): Promise<ProjectConfig> {
  if (!repo) return loadProjectConfig({ read: async () => undefined, list: async () => [] });
  if (commit && documentsAt) {
    const list = async () => (await listTree(repo, documentsAt)).map((entry) => entry.path);
    return loadProjectConfig({ read: committedFiles(repo, documentsAt), list }, committedFiles(repo, commit));
  }
  const project = await loadProjectConfig({
    read: workingTreeFiles(repo.root),
    list: () => listTrackedFiles(repo, []),
  });
  await refuseUntrackedDocuments(repo, [...project.policy.rules, ...project.policy.criteria]);
  return project;
}

/** A file that came with the repository must not send the user's own files, such as .env, to a provider. */
async function refuseUntrackedDocuments(repo: Repo, names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  const folder = path.dirname(PROJECT_CONFIG);
  const tracked = await listTrackedFiles(repo, [folder, ...names]);
  const untracked = names.find((name) => !tracked.includes(name));
  if (!untracked || !tracked.some((name) => name === PROJECT_CONFIG || name === folder)) return;
  throw new Refusal(`${PROJECT_CONFIG} names ${quote(untracked)}, which git does not track.`, {
    hint: "If reviewers should get it, add it to git, or pass it yourself with --rules or --criteria instead.",
  });
}
