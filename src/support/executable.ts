import fs from "node:fs";
import path from "node:path";
import { canAccess } from "./files.ts";
import type { Environment } from "./host.ts";

/**
 * The absolute path of a program, or undefined if it is not installed. A path is returned even if it cannot be
 * executed, so that the attempt says why. Relative PATH entries are skipped: they would search the code under review.
 */
export function findExecutable(program: string, env: Environment): string | undefined {
  if (path.isAbsolute(program)) return fs.existsSync(program) ? program : undefined;
  return (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, program))
    .find(isExecutableFile);
}

export function isExecutableFile(file: string): boolean {
  return canAccess(file, fs.constants.X_OK) && fs.statSync(file).isFile();
}
