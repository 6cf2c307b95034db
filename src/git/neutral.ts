import fs from "node:fs";
import path from "node:path";
import { withoutGitVariables } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import type { Repo } from "./repository.ts";
import type { GitPlace } from "./runner.ts";

/**
 * No flag makes git ignore attributes, and `*.js -diff` would hide a change. So diffs run in an empty repository that
 * borrows only the objects, where no attribute or setting of the project, the user or the system exists.
 */
export function withNeutralGit<T>(repo: Repo, anyId: string, use: (neutral: GitPlace) => Promise<T>): Promise<T> {
  return withTempFolder((root) => {
    const format = anyId.length === 64 ? "repositoryformatversion=1\n[extensions]\nobjectformat=sha256\n" : "";
    fs.mkdirSync(path.join(root, "refs"));
    fs.writeFileSync(path.join(root, "HEAD"), "ref: refs/heads/none\n");
    fs.writeFileSync(path.join(root, "config"), `[core]\nbare=true\nattributesFile=/dev/null\n${format}`);
    const env = {
      ...withoutGitVariables(repo.env),
      GIT_DIR: root,
      GIT_OBJECT_DIRECTORY: repo.env.GIT_OBJECT_DIRECTORY ?? path.join(repo.commonDir, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: repo.env.GIT_ALTERNATE_OBJECT_DIRECTORIES,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
    };
    return use({ ...repo, root, env });
  });
}
