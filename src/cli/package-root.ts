import fs from "node:fs";
import path from "node:path";

/** The bundle may lie in a cache, so only the launcher's path leads to the package. */
export function findPackageRoot(): string {
  return path.resolve(fs.realpathSync(process.argv[1] ?? ""), "../..");
}
