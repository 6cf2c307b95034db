import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { makeMachine } from "./machine.ts";
import { Project } from "./project.ts";
import { fixturePath } from "./reviewers.ts";

/** A folder of fixtures/frozen/. Real runs of that version wrote its files, so they are never regenerated. */
export type Release = "v0.1" | "v0.2";

export function frozenPath(release: Release, file: string): string {
  return fixturePath(`frozen/${release}/${file}`);
}

/** @DIR@ stands for the folder that the release ran in, and becomes that of the project's machine. */
export function readFrozen({ machine }: Project, release: Release, file: string): string {
  return fs.readFileSync(frozenPath(release, file), "utf8").replaceAll("@DIR@", machine.folder);
}

/** Makes the project's repository from the `repository.fast-export` in a frozen folder. It checks nothing out. */
export function importFrozenRepository(project: Project, release: Release, folder: string): void {
  project.git("init", "--quiet", "--template=");
  const input = readFrozen(project, release, `${folder}/repository.fast-export`);
  execFileSync("git", ["fast-import", "--quiet"], { cwd: project.root, env: project.env, input });
}

/** A clone of a remote that has the ref of a real `spar push --sign`. */
export function cloneFrozenRemote(release: Release): Project {
  const clone = new Project(makeMachine(), "clone");
  clone.git(
    "clone",
    "--quiet",
    "--template=",
    "--branch=feature",
    frozenPath(release, "shared-ref/remote.bundle"),
    ".",
  );
  return clone;
}
