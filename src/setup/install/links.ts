import fs from "node:fs";
import path from "node:path";
import { findExecutable } from "../../support/executable.ts";
import { ifExists, resolveSymlinks } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { type InstallChange, isSymlink } from "./changes.ts";

/**
 * Under the home folder. Skills and hooks look here for what is not on PATH, as after `npx` or in a clone.
 * That keeps this machine's paths out of files that a team shares.
 */
export const LINKS_FOLDER = ".local/share/spar-review/bin";

const EXECUTABLES = ["spar", "jarvis", "jeffy"];

/** `binFolder` is bin/ of the running package. */
export function addLinks(binFolder: string, { env, home }: Host): InstallChange[] {
  // npx and npm scripts add these folders for one command only.
  const lasting = (env.PATH ?? "").split(path.delimiter).filter((folder) => !folder.endsWith("node_modules/.bin"));
  return EXECUTABLES.flatMap((name): InstallChange[] => {
    const file = path.join(home, LINKS_FOLDER, name);
    const target = path.join(binFolder, `${name}.cjs`);
    const found = [findExecutable(name, { PATH: lasting.join(path.delimiter) }), file];
    if (found.some((each) => each && resolveSymlinks(each) === target)) return [];
    if (ifExists(() => fs.lstatSync(file)) && !isSymlink(file))
      return [{ action: "keep", file, note: "spar did not write it" }];
    return [{ action: "link", file, target, note: `to ${target}, which is not on PATH` }];
  });
}

export function removeLinks({ home }: Host): InstallChange[] {
  const folder = path.join(home, LINKS_FOLDER);
  return EXECUTABLES.map((name) => path.join(folder, name))
    .filter(isSymlink)
    .map((file) => ({ action: "remove", file, ownFolders: [folder, path.dirname(folder)], note: "" }));
}
