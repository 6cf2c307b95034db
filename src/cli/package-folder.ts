import fs from "node:fs";
import path from "node:path";

/** Where spar is installed. The bundle may lie in a cache, so only the launcher's path leads there. */
export function packageFolder(): string {
  return path.dirname(path.dirname(fs.realpathSync(process.argv[1] ?? "")));
}
