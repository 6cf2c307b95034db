import path from "node:path";
import { resolveSymlinks } from "../support/files.ts";

export const RECORDS_FOLDER = "docs/reviews";

export function recordsFolderOf(root: string): string {
  return resolveSymlinks(path.join(root, RECORDS_FOLDER));
}
