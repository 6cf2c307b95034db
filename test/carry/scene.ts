import { pull, type Team, verify } from "../ci/team.ts";
import type { Files, Project } from "../helpers/project.ts";

export const POLICY = ".jaekit/spar.toml";

/** Thirty distinct lines, with the given ones replaced. */
export function lines(name: string, replaced: Record<number, string> = {}): string {
  return Array.from({ length: 30 }, (_, index) => `${replaced[index] ?? `  ${name}(${index});`}\n`).join("");
}

export function onMain(project: Project, files: Files): void {
  const branch = project.git("branch", "--show-current");
  project.git("switch", "--quiet", "main");
  project.commit(files);
  if (project.git("remote")) project.git("push", "--quiet", "origin", "main");
  project.git("switch", "--quiet", branch);
}

export function rebase(project: Project): void {
  project.git("rebase", "--quiet", "main");
}

export function amend(project: Project, files: Files = {}): void {
  project.write(files);
  project.git("add", "--all");
  project.git(
    "commit",
    "--quiet",
    "--amend",
    "--allow-empty",
    "--message",
    `Reworded after ${project.git("rev-parse", "HEAD")}`,
  );
}

export function squash(project: Project): void {
  project.git("reset", "--quiet", "--soft", project.git("merge-base", "main", "HEAD"));
  project.commit();
}

export function forgetOldCommits(project: Project): void {
  project.git("update-ref", "-d", "ORIG_HEAD");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "--quiet", "--prune=now");
}

/** Pushes the branch, and verifies it in a clone that has only what the remote's branches reach. */
export async function verifyElsewhere({ author, checkout }: Team) {
  author.git("push", "--quiet", "--force", "origin", "feature");
  const ci = checkout("--no-local");
  await pull(ci);
  return verify(ci);
}

/** The files whose diff a packet holds. */
export function shownIn(packet: string): string[] {
  return [...packet.matchAll(/^diff --git a\/\S+ b\/(\S+)$/gm)].map(([, path = ""]) => path);
}
