import fs from "node:fs";
import path from "node:path";
import { listFolder, statIfExists } from "../support/files.ts";
import type { Environment } from "../support/host.ts";
import { splitFields } from "./paths.ts";
import { type GitPlace, gitBytes, gitEnvironment, tryGit } from "./runner.ts";

/** How a repository could come to commit something at a path. `path` is relative to `root`. */
export type Exposure = { root: string; path: string } & (
  | { kind: "unignored" | "tracked" }
  | { kind: "unknown"; detail: string }
);

/** Asks every repository above an absolute, symlink-free path, which need not exist. */
export async function findExposure(
  env: Environment,
  target: string,
  kind: "file" | "folder",
): Promise<Exposure | undefined> {
  if (kind === "folder" && fs.existsSync(path.join(target, ".git"))) return { kind: "tracked", root: target, path: "" };
  const exposures = repositoriesAbove(target)
    // codex's sandbox leaves an empty /tmp/.git. Above a real repository, that is no reason for doubt.
    .filter((root, index) => index === 0 || !isEmptyFolder(path.join(root, ".git")))
    .map((root) => {
      const place = { root, env: { ...gitEnvironment(env), GIT_CEILING_DIRECTORIES: path.dirname(root) } };
      return askRepository(place, path.relative(root, target) + (kind === "folder" ? "/" : ""));
    });
  return (await Promise.all(exposures)).find((exposure) => exposure !== undefined);
}

export async function hasTrackedFiles(place: GitPlace, relativePath: string): Promise<boolean> {
  return (await tryGit(place, ["--literal-pathspecs", "ls-files", "-z", "--", relativePath])).stdout.length > 0;
}

/** The tracked files at or beneath the paths, those of submodules included. */
export async function listTrackedFiles(place: GitPlace, paths: readonly string[]): Promise<string[]> {
  const args = ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--", ...paths];
  return splitFields(await gitBytes(place, args));
}

async function askRepository(place: GitPlace, relative: string): Promise<Exposure | undefined> {
  const where = { root: place.root, path: relative };
  // "./" keeps a leading colon from being read as pathspec magic, which check-ignore cannot turn off.
  const [ignored, isTracked] = await Promise.all([
    tryGit(place, ["check-ignore", "--quiet", "--no-index", "--", `./${relative}`]),
    hasTrackedFiles(place, relative),
  ]);
  if (isTracked) return { ...where, kind: "tracked" };
  if (ignored.exitCode === 0) return undefined;
  return ignored.exitCode === 1
    ? { ...where, kind: "unignored" }
    : { ...where, kind: "unknown", detail: ignored.stderr };
}

function repositoriesAbove(target: string): string[] {
  const parent = path.dirname(target);
  if (parent === target) return [];
  return [...(fs.existsSync(path.join(parent, ".git")) ? [parent] : []), ...repositoriesAbove(parent)];
}

function isEmptyFolder(target: string): boolean {
  return statIfExists(target)?.isFile() !== true && listFolder(target).length === 0;
}
