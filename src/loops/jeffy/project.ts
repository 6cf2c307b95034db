import path from "node:path";
import { findRepository, type Repo, withSignal } from "../../git/repository.ts";
import { resolveSymlinks } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import type { Host } from "../../support/host.ts";
import { stateFolderOf } from "../shared/files.ts";

/** The folder that holds the state files. */
export interface Project {
  root: string;
  /** Undefined outside git. Ctrl-C does not cancel its calls, so a step that was paid for is still recorded. */
  repo?: Repo;
  /** From the top of the repository to `root`. Empty if they are the same. */
  prefix: string;
  /** This user's own folder for the project. Nothing in it can come with a clone. */
  privateFolder: string;
}

export async function openProject(host: Host): Promise<Project> {
  const root = resolveSymlinks(host.cwd);
  const found = await findRepository(host, root);
  const repo = "root" in found ? withSignal(found, undefined) : undefined;
  return {
    root,
    repo,
    prefix: repo ? path.relative(repo.root, root) : "",
    privateFolder: path.join(stateFolderOf(host), "jeffy", sha256(root).slice(0, 16)),
  };
}

/** A path of the project as git names it. */
export function inRepository({ prefix }: Project, file: string): string {
  return path.join(prefix, file);
}
