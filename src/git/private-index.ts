import path from "node:path";
import { withTempFolder } from "../support/temp-folder.ts";
import type { Repo } from "./repository.ts";
import { configFlags, git, gitBytes } from "./runner.ts";

/** With these, an index of our own is complete in itself, and no hook or daemon of the user's hears of it. */
export const PRIVATE_INDEX = configFlags(
  "core.splitIndex=false",
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
);

type IndexGit = (args: readonly string[], input?: Buffer) => Promise<Buffer>;

/** Stores the tree that `fill` puts together in an empty index. The user's index, files and refs do not change. */
export function writeTreeWith(
  repo: Repo,
  fill: (run: IndexGit, indexFile: string) => Promise<unknown>,
): Promise<string> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: path.join(folder, "index") };
    await fill((args, input) => gitBytes(repo, [...PRIVATE_INDEX, ...args], { env, input }), env.GIT_INDEX_FILE);
    return git(repo, [...PRIVATE_INDEX, "write-tree", "--missing-ok"], { env });
  });
}
