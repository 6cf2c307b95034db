import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeNewFile } from "../../src/setup/ci/files.ts";
import { type CiPlan, type CiRequest, planCi } from "../../src/setup/ci/plan.ts";
import { findExecutable } from "../../src/support/executable.ts";
import { binPath } from "../helpers/executable.ts";
import type { Project } from "../helpers/project.ts";

export const SOURCE = "acme/spar@v1";
export const GITLAB_SOURCE = "https://example.org/acme/spar.git#v1";

/** `spar init --ci` in the test's own process, from a package that does not know where it came from. */
export async function initCi(project: Project, request: Partial<CiRequest> = { source: SOURCE }): Promise<CiPlan> {
  const plan = await planCi({ forge: "github", packageRoot: project.outside("nowhere"), ...request }, project.host);
  for (const file of plan.files) if (file.state === "new") writeNewFile(plan.root, file);
  return plan;
}

/** A tarball with empty files of these names. scripts/test-install.sh uses the real one. */
export function pack(project: Project, files = ["action.yml", "bin/spar.cjs"]): string {
  const folder = fs.mkdtempSync(project.outside("pack-"));
  project.write(Object.fromEntries(files.map((file) => [path.join(folder, "package", file), ""])));
  execFileSync("tar", ["-czf", "spar.tgz", "package"], { cwd: folder });
  return path.join(folder, "spar.tgz");
}

/** Gives a job's script this checkout's spar, and an npm that only keeps what it was asked to install. */
export function provideTools(project: Project): { installed: string; npmArguments: string } {
  const [installed = "", npmArguments = ""] = ["installed.tgz", "npm-arguments"].map((name) => project.outside(name));
  const scripts = {
    spar: `exec node "${binPath("spar")}" "$@"`,
    npm: `echo "$@" >"${npmArguments}"; [ ! -f spar.tgz ] || cp spar.tgz "${installed}"`,
    ln: `exec ${findExecutable("ln", process.env)} "$@"`,
    mktemp: `exec ${findExecutable("mktemp", process.env)} "$@"`,
  };
  for (const [name, script] of Object.entries(scripts))
    fs.writeFileSync(path.join(project.machine.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { installed, npmArguments };
}
