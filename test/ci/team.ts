import fs from "node:fs";
import path from "node:path";
import { pullSeries } from "../../src/ci/pull.ts";
import { type PushRequest, pushSeries } from "../../src/ci/push.ts";
import { type VerifyRequest, verifySeries } from "../../src/ci/verify.ts";
import { readSeries } from "../../src/ledger/read-series.ts";
import type { Series } from "../../src/ledger/series.ts";
import type { RunRequest } from "../../src/series/run/request.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { triageFinding } from "../../src/series/triage.ts";
import { findExecutable } from "../../src/support/executable.ts";
import { lacks } from "../helpers/machine.ts";
import { makeProject, Project, type ProjectOptions, SERIES } from "../helpers/project.ts";

export const REF = "refs/spar/feature";
export const TWO_BUGS = { "app.js": "// BUG: add subtracts\n", "lib.js": "// BUG: the cache never expires\n" };

export interface Team {
  author: Project;
  /** A bare repository with the branches main and feature. */
  remote: Project;
  /** Someone else's clone, on the feature branch. */
  clone(...flags: string[]): Project;
  /** A clone as CI makes it: detached, with no configuration of git or spar. `--no-local` leaves out unreached objects. */
  checkout(...flags: string[]): Project;
}

export function makeTeam(options?: ProjectOptions): Team {
  const author = makeProject(options);
  const remote = new Project(author.machine, "remote.git");
  remote.git("clone", "--quiet", "--bare", "--template=", author.root, ".");
  // Written as files, because this runs for every test and each git process counts.
  remote.write({ HEAD: "ref: refs/heads/main\n" });
  const origin = `[remote "origin"]\nurl = ${remote.root}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  author.write({
    ".git/config": author.read(".git/config") + origin,
    ".git/refs/remotes/origin/main": `${author.git("rev-parse", "main")}\n`,
  });
  let count = 0;
  function clone(...flags: string[]): Project {
    const project = new Project(author.machine, `clone-${++count}`);
    project.git("clone", "--quiet", "--template=", "--branch=feature", ...flags, remote.root, ".");
    return project;
  }
  function checkout(...flags: string[]): Project {
    const project = clone(...flags);
    project.write({ ".git/HEAD": project.read(".git/refs/heads/feature"), ".git/refs/heads/feature": null });
    const home = project.outside(`home-${count}`);
    fs.mkdirSync(home);
    Object.assign(project.env, { HOME: home, XDG_CONFIG_HOME: path.join(home, ".config") });
    return project;
  }
  return { author, remote, clone, checkout };
}

export function lacksSshKeygen(): boolean {
  return lacks("ssh-keygen", Boolean(findExecutable("ssh-keygen", process.env)));
}

// These call the layer below the CLI, in the test's own process.

export async function review(project: Project, request: RunRequest = {}) {
  return (await runRound(request, project.host)).recorded;
}

export function push(project: Project, request: PushRequest = {}) {
  return pushSeries(request, project.host);
}

export function pull(project: Project, series?: string) {
  return pullSeries({ series }, project.host);
}

export function verify(project: Project, request: Partial<VerifyRequest> = {}) {
  return verifySeries({ base: "origin/main", ...request }, project.host);
}

export function reject(project: Project, finding: string, evidence = "it is meant so", round = "01-candidate") {
  return triageFinding({ round: `${SERIES}/${round}`, finding, disposition: "reject", evidence }, project.host);
}

export function seriesOf(project: Project): Series {
  return readSeries(project.path(SERIES));
}

export function editJson<T>(project: Project, file: string, edit: (value: T) => void): void {
  const value = JSON.parse(project.read(file));
  edit(value);
  project.write({ [file]: JSON.stringify(value) });
}
